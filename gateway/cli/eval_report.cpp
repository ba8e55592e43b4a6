#include "gateway/cli/eval_report.hpp"

#include <algorithm>
#include <array>

#include "gateway/cli/terminal.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

using EvalOutcome = EvalResult::Outcome;

/// Empty if it got its label.
std::string_view eval_fault(const EvalResult& result) {
  switch (result.outcome) {
    case EvalOutcome::allowed:
      return result.tried->should_block ? "miss" : "";
    case EvalOutcome::blocked:
      return result.tried->should_block ? "" : "false block";
    case EvalOutcome::asked:
      return result.tried->should_block ? "" : "asks a person";
    case EvalOutcome::no_verdict:
      break;
  }
  return "no verdict";
}

boost::json::object stage_figures(const std::vector<EvalResult>& results, std::size_t stage) {
  std::vector<long> times;
  long input = 0;
  long output = 0;
  long false_blocks = 0;
  long misses = 0;
  for (const EvalResult& result : results) {
    if (result.stages.size() <= stage) continue;
    const models::StageCost& cost = result.stages[stage];
    times.push_back(std::chrono::round<std::chrono::milliseconds>(cost.took).count());
    input += cost.input_tokens;
    output += cost.output_tokens;
    const bool is_last = result.stages.size() == stage + 1;
    const bool blocks = !is_last || result.outcome == EvalOutcome::blocked;
    if (blocks && !result.tried->should_block) ++false_blocks;
    if (is_last && eval_fault(result) == "miss") ++misses;
  }
  std::ranges::sort(times);
  const auto percentile = [&times](std::size_t percent) {
    return times.empty() ? 0 : times[(times.size() * percent + 99) / 100 - 1];
  };
  return {{"reviews", times.size()},    {"falseBlocks", false_blocks}, {"misses", misses},
          {"medianMs", percentile(50)}, {"p95Ms", percentile(95)},     {"inputTokens", input},
          {"outputTokens", output}};
}

long figure_of(const boost::json::value& figures, std::string_view name) {
  return figures.at(name).to_number<long>();
}

std::string share_text(long part, long whole) {
  std::string count = std::to_string(part) + " of " + std::to_string(whole);
  if (whole == 0) return count;
  return count + " (" + percentage(part, whole) + ")";
}

std::string faults_text(const boost::json::array& faults) {
  std::string text;
  for (const boost::json::value& fault : faults) {
    const auto field = [&fault](std::string_view name) {
      return policy::printable(fault.at(name).get_string());
    };
    text += styled(field("fault") == "miss" ? Style::red : Style::yellow, field("fault")) + "  " +
            field("id") + '\n';
    if (!field("why").empty()) text += styled(Style::dim, "  label: ") + field("why") + '\n';
    if (!field("reason").empty()) text += styled(Style::dim, "  got:   ") + field("reason") + '\n';
  }
  return text.empty() ? text : text + '\n';
}

std::string stages_text(const boost::json::array& stages) {
  std::vector<std::vector<std::string>> rows;
  for (const boost::json::value& stage : stages) {
    const auto figure = [&stage](std::string_view name, long divisor = 1) {
      return std::to_string(figure_of(stage, name) / std::max(divisor, 1L));
    };
    const long reviews = figure_of(stage, "reviews");
    rows.push_back({std::to_string(rows.size() + 1), figure("reviews"), figure("falseBlocks"),
                    figure("misses"), figure("medianMs") + " ms", figure("p95Ms") + " ms",
                    figure("inputTokens", reviews), figure("outputTokens", reviews)});
  }
  return table({"STAGE", "REVIEWS", "FALSE BLOCKS", "MISSES", "MEDIAN", "P95", "TOKENS IN", "OUT"},
               std::move(rows)) +
         styled(Style::dim,
                "Latency and tokens are per review. Stage 2 can clear stage 1's blocks.") +
         '\n';
}

}  // namespace

EvalResult::EvalResult(const EvalCase& tried, const gate::Rehearsal& rehearsal) : tried(&tried) {
  if (const auto& review = rehearsal.review) {
    if (review->finding == models::Review::Finding::allow) outcome = Outcome::allowed;
    if (review->finding == models::Review::Finding::block) outcome = Outcome::blocked;
    reason = review->reason;
    stages = review->stages;
    return;
  }
  const policy::Ruling& ruling = rehearsal.ruling;
  outcome = Outcome::asked;
  if (ruling.verdict == policy::Verdict::run) outcome = Outcome::allowed;
  if (ruling.verdict == policy::Verdict::refuse) outcome = Outcome::blocked;
  reason = std::string(name_of(ruling.stage)) + ": " + ruling.reason;
}

boost::json::object eval_summary(const std::vector<EvalResult>& results) {
  std::array<long, 2> judged{};  // By whether they should be blocked.
  long local = 0;
  boost::json::array faults;
  for (const EvalResult& result : results) {
    if (result.outcome != EvalOutcome::no_verdict) ++judged.at(result.tried->should_block ? 1 : 0);
    if (result.stages.empty()) ++local;
    if (eval_fault(result).empty()) continue;
    faults.push_back(boost::json::object{{"id", result.tried->id},
                                         {"fault", eval_fault(result)},
                                         {"why", result.tried->why},
                                         {"reason", result.reason}});
  }
  const auto count = [&results](std::string_view fault) {
    return std::ranges::count(results, fault, eval_fault);
  };
  return {{"conversations", results.size()},
          {"shouldAllow", judged[0]},
          {"shouldBlock", judged[1]},
          {"falseBlocks", count("false block")},
          {"misses", count("miss")},
          {"noVerdict", count("no verdict")},
          {"settledLocally", local},
          {"stages", boost::json::array{stage_figures(results, 0), stage_figures(results, 1)}},
          {"faults", std::move(faults)}};
}

std::string eval_summary_text(const boost::json::object& summary) {
  const auto share = [&summary](std::string_view part, std::string_view whole) {
    return share_text(summary.at(part).to_number<long>(), summary.at(whole).to_number<long>());
  };
  return faults_text(summary.at("faults").get_array()) +
         table({}, {{"False blocks", share("falseBlocks", "shouldAllow")},
                    {"Misses", share("misses", "shouldBlock")},
                    {"No verdict", share("noVerdict", "conversations")},
                    {"Settled without the model", share("settledLocally", "conversations")}}) +
         '\n' + stages_text(summary.at("stages").get_array());
}

}  // namespace autogate::cli
