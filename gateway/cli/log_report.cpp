#include "gateway/cli/log_report.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "gateway/cli/terminal.hpp"
#include "gateway/store/reading/tally.hpp"
#include "gateway/team/console/call_view.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

using TableRows = std::vector<std::vector<std::string>>;

constexpr std::size_t most_tools_summarised = 10;

std::string logged_text(std::string_view member) {
  return policy::printable(store::unescaped(member));
}

std::string local_time(std::string_view logged) {
  const std::optional<store::Time> time = store::parse_iso_time(logged);
  if (!time) return logged_text(logged);
  const std::time_t seconds = std::chrono::system_clock::to_time_t(*time);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%F %T", localtime_r(&seconds, &parts))};
}

std::string short_duration(std::int64_t micros) {
  if (micros < 1000) return std::to_string(micros) + " µs";
  if (micros < 10'000'000) return std::to_string((micros + 500) / 1000) + " ms";
  return std::to_string((micros + 500'000) / 1'000'000) + " s";
}

std::string padded(std::string text, std::size_t width) {
  text.resize(std::max(text.size(), width), ' ');
  return text;
}

std::vector<std::pair<std::string, store::Tally>> busiest_first(const store::Tallies& tallies) {
  std::vector<std::pair<std::string, store::Tally>> all(tallies.by_name().begin(),
                                                        tallies.by_name().end());
  std::ranges::stable_sort(all, std::greater(), [](auto& entry) { return entry.second.calls(); });
  return all;
}

std::string stage_table(const store::Tallies& stages) {
  const std::int64_t all = stages.total().calls();
  TableRows rows;
  for (const auto& [stage, tally] : busiest_first(stages)) {
    rows.push_back({logged_text(stage), std::to_string(tally.allowed),
                    std::to_string(tally.refused), percentage(tally.calls(), all),
                    short_duration(tally.latencies.percentile_micros(0.5)),
                    short_duration(tally.latencies.percentile_micros(0.95))});
  }
  return table({"SETTLED BY", "ALLOWED", "REFUSED", "SHARE", "MEDIAN", "95TH"}, std::move(rows));
}

std::string count_table(const std::string& title, const store::Tallies& tallies, std::size_t most) {
  TableRows rows;
  for (const auto& [name, tally] : busiest_first(tallies)) {
    if (rows.size() == most) break;
    rows.push_back(
        {logged_text(name), std::to_string(tally.allowed), std::to_string(tally.refused)});
  }
  return rows.empty() ? "" : "\n" + table({title, "ALLOWED", "REFUSED"}, std::move(rows));
}

bool was_settled_at_once(const store::AuditLine& line) {
  return line.cause.empty() && !line.stage.starts_with("classifier");
}

}  // namespace

std::string log_entry(const store::AuditLine& line, std::size_t width) {
  const std::string time = local_time(line.time);
  const std::string decision = padded(logged_text(line.decision), 6);
  const std::string stage = padded(logged_text(line.stage), 17);
  const std::string tool =
      team::tool_label(store::unescaped(line.server), store::unescaped(line.tool));
  std::string rest = team::gist_of_arguments(team::arguments_in(line.projection));
  if (!line.approver.empty()) rest = "(" + logged_text(line.approver) + ") " + rest;
  if (!line.allowed()) rest += "  # " + logged_text(line.reason);

  const std::size_t used = display_width(time + decision + stage + tool) + 8;
  return styled(Style::dim, time) + "  " +
         styled(line.allowed() ? Style::green : Style::red, decision) + "  " + stage + "  " +
         styled(Style::cyan, tool) + "  " + shortened(rest, std::max(width, used + 30) - used);
}

std::string log_details(const store::AuditLine& line) {
  TableRows rows;
  const auto add = [&rows](std::string_view name, std::string text) {
    if (!text.empty()) rows.push_back({styled(Style::bold, name), std::move(text)});
  };
  add("time", local_time(line.time));
  if (line.is_decision()) {
    for (const auto& field : store::AuditFilter::fields) {
      add(field.name, logged_text(line.*field.member));
    }
  }
  add("reason", logged_text(line.reason));
  add("cause", logged_text(line.cause));
  add("approver", logged_text(line.approver));
  add("approval", logged_text(line.approval));
  add("outcome", logged_text(line.outcome));
  add("took", short_duration(line.micros));
  add("projection", policy::printable(line.projection));
  return table({}, std::move(rows));
}

std::string log_summary(store::AuditFollower& follower) {
  store::Tallies stages;
  store::Tallies approvers;
  store::Tallies slow_tools;
  std::string first;
  std::string last;
  follower.read_on([&](const store::AuditLine& line) {
    if (!line.is_decision()) return;
    if (first.empty()) first = line.time;
    last = line.time;
    stages.add(line.stage, line);
    if (!line.approver.empty()) approvers.add(line.approver, line);
    if (!was_settled_at_once(line)) slow_tools.add(team::tool_label(line.server, line.tool), line);
  });

  const store::Tally total = stages.total();
  if (total.calls() == 0) return "No decisions match.\n";
  std::string text = std::to_string(total.calls()) + " calls from " + local_time(first) + " to " +
                     local_time(last) + ": " + std::to_string(total.allowed) + " allowed, " +
                     std::to_string(total.refused) + " refused.\n";
  if (total.input_tokens > 0) {
    text += "The classifier read " + std::to_string(total.input_tokens) + " tokens and wrote " +
            std::to_string(total.output_tokens) + ".\n";
  }
  return text + "\n" + stage_table(stages) + count_table("APPROVER", approvers, SIZE_MAX) +
         count_table("MOST REVIEWED OR ASKED", slow_tools, most_tools_summarised);
}

}  // namespace autogate::cli
