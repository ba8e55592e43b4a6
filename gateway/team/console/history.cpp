#include "gateway/team/console/history.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "gateway/store/json_lines.hpp"
#include "gateway/team/console/call_view.hpp"
#include "policy/text.hpp"

namespace autogate::team::console {
namespace {

constexpr long usual_decisions = 100;
constexpr long most_decisions = 2000;

struct Range {
  std::string_view name;
  std::chrono::seconds step;
  int steps;
};

constexpr std::array<Range, 4> report_ranges{{{"hour", std::chrono::minutes(2), 30},
                                              {"day", std::chrono::hours(1), 24},
                                              {"week", std::chrono::hours(6), 28},
                                              {"month", std::chrono::days(1), 30}}};

store::Time start_of_period(store::Time time, std::chrono::seconds period) {
  return time - time.time_since_epoch() % period;
}

store::AuditFilter filter_in(const Request& request) {
  store::AuditFilter filter;
  for (const store::AuditFilter::Field& field : store::AuditFilter::fields) {
    const std::string value = query_value(request, field.name);
    if (!value.empty()) filter.require(field, value);
  }
  filter.require_words(query_value(request, "q"));
  return filter;
}

store::AuditFilter since_only(store::Time time) {
  store::AuditFilter filter;
  filter.require_since(time);
  return filter;
}

void write_line(std::string& json, const store::AuditLine& line, bool in_full) {
  store::ObjectWriter object(json);
  const auto text = [&object](std::string_view key, std::string_view member) {
    object.text_if_any(key, policy::printable(store::unescaped(member)));
  };
  for (const auto& field : store::AuditFilter::fields) text(field.name, line.*field.member);
  text("time", line.time);
  text("reason", line.reason);
  text("approver", line.approver);
  text("outcome", line.outcome);
  object.text("label", tool_label(store::unescaped(line.server), store::unescaped(line.tool)));
  const std::string arguments = arguments_in(line.projection);
  object.text("gist", gist_of_arguments(arguments));
  object.number("micros", line.micros);
  object.number("tokens", line.input_tokens + line.output_tokens);
  if (in_full) append_argument_views(object.member("arguments"), arguments);
  object.close();
}

void write_tallies(std::string& json, const store::Tallies& tallies) {
  store::append_json_array(json, tallies.by_name(), [&json](const auto& entry) {
    const auto& [stage, tally] = entry;
    store::ObjectWriter object(json);
    object.text("stage", stage);
    object.number("allowed", tally.allowed);
    object.number("refused", tally.refused);
    object.number("inputTokens", tally.input_tokens);
    object.number("outputTokens", tally.output_tokens);
    object.number("medianMicros", tally.latencies.percentile_micros(0.5));
    object.number("slowMicros", tally.latencies.percentile_micros(0.95));
    object.close();
  });
}

}  // namespace

Response search_decisions(const std::string& audit_path, const Request& request) {
  const long asked = std::strtol(query_value(request, "limit").c_str(), nullptr, 10);
  const long limit = asked > 0 ? std::min(asked, most_decisions) : usual_decisions;
  const store::AuditFilter filter = filter_in(request);
  const std::vector<std::string> lines = store::newest_lines(audit_path, filter, limit);

  std::string json;
  store::ObjectWriter object(json);
  store::append_json_array(object.member("lines"), lines, [&](const std::string& line) {
    write_line(json, *store::AuditLine::scan(line), filter.is_for_one_call());
  });
  object.flag("more", std::ssize(lines) == limit && limit < most_decisions);
  object.close();
  return json_response(std::move(json));
}

Statistics::Statistics(const std::string& audit_path)
    : follower_(audit_path, since_only(store::time_now() -
                                       report_ranges.back().step * report_ranges.back().steps)) {}

void Statistics::catch_up(store::Time now) {
  follower_.read_on([this, now](const store::AuditLine& line) {
    const std::optional<store::Time> time = store::parse_iso_time(line.time);
    if (!time) return;
    for (Timeline* timeline : {&recent_, &longer_}) {
      if (*time < now - timeline->reach) continue;
      timeline->periods[start_of_period(*time, timeline->period)].add(line.stage, line);
    }
  });
  for (Timeline* timeline : {&recent_, &longer_}) {
    auto& periods = timeline->periods;
    periods.erase(periods.begin(), periods.lower_bound(now - timeline->reach));
  }
}

Response Statistics::report(std::string_view range_name, store::Time now) {
  const auto* const range = std::ranges::find(report_ranges, range_name, &Range::name);
  if (range == report_ranges.end()) throw Refusal(400, "range must be hour, day, week or month");
  catch_up(now);

  const store::Time start = start_of_period(now, range->step) - range->step * (range->steps - 1);
  std::vector<store::Tallies> steps(range->steps);
  store::Tallies whole;
  for (const auto& [time, tallies] : (range->step < longer_.period ? recent_ : longer_).periods) {
    if (time < start || time > now) continue;
    steps.at((time - start) / range->step) += tallies;
    whole += tallies;
  }

  std::string json;
  store::ObjectWriter object(json);
  object.time("start", start);
  object.number("stepSeconds", range->step.count());
  write_tallies(object.member("stages"), whole);
  store::append_json_array(object.member("steps"), steps,
                           [&json](const store::Tallies& step) { write_tallies(json, step); });
  object.close();
  return json_response(std::move(json));
}

}  // namespace autogate::team::console
