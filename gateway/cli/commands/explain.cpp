#include <iostream>
#include <map>

#include "gateway/cli/command.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/cli/tried_calls.hpp"
#include "gateway/gate/gate.hpp"
#include "gateway/routing/hub.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

using policy::Verdict;

struct VerdictLook {
  std::string_view name;
  Style style;
};

VerdictLook look_of(Verdict verdict) {
  constexpr auto looks = std::to_array<VerdictLook>({{"run", Style::green},
                                                     {"refuse", Style::red},
                                                     {"review", Style::cyan},
                                                     {"ask", Style::yellow}});
  return looks.at(static_cast<std::size_t>(verdict));
}

boost::json::object prompt_as_json(const policy::Prompt& prompt) {
  return {{"policy", prompt.fixed},
          {"situation", prompt.situation},
          {"stage1", closing_instruction(policy::ReviewStage::first)},
          {"stage2", closing_instruction(policy::ReviewStage::second)}};
}

std::string explanation_as_json(const TriedCall& tried, const gate::Rehearsal& found,
                                bool with_prompt) {
  const policy::Tool& tool = *tried.call.tool;
  boost::json::array steps;
  for (const policy::StepNote& note : found.notes) {
    steps.push_back(boost::json::object{{"stage", name_of(note.stage)}, {"finding", note.finding}});
  }
  boost::json::object line{{"server", tool.server},
                           {"tool", tool.name},
                           {"kind", name_of(tool.profile.kind)},
                           {"verdict", look_of(found.ruling.verdict).name},
                           {"stage", name_of(found.ruling.stage)},
                           {"reason", found.ruling.reason},
                           {"steps", std::move(steps)}};
  if (!tried.id.empty()) line["id"] = tried.id;
  if (!tried.label.empty()) line["label"] = tried.label;
  if (with_prompt && found.prompt) line["prompt"] = prompt_as_json(*found.prompt);
  return policy::print_json(line) + '\n';
}

std::string explanation_as_text(const TriedCall& tried, const gate::Rehearsal& found,
                                bool with_prompt) {
  const policy::Tool& tool = *tried.call.tool;
  std::string heading = tried.id.empty() ? "" : tried.id + ": ";
  heading += rule_name(tool) + " (" + std::string(name_of(tool.profile.kind)) + ")";
  std::string text = styled(Style::bold, policy::printable(heading)) + ' ' +
                     policy::printable(policy::shorten(tried.call.arguments.canonical(), 400)) +
                     '\n';

  std::vector<std::vector<std::string>> rows;
  rows.reserve(found.notes.size());
  for (const policy::StepNote& note : found.notes) {
    rows.push_back({"  " + std::string(name_of(note.stage)), policy::printable(note.finding)});
  }
  const auto [verdict, style] = look_of(found.ruling.verdict);
  text += table({}, std::move(rows)) + styled(style, verdict) + ": " +
          policy::printable(found.ruling.reason) + '\n';
  if (!with_prompt || !found.prompt) return text;
  for (const auto& part : prompt_as_json(*found.prompt)) {
    text += '\n' + styled(Style::dim, "--- " + std::string(part.key()) + " ---") + '\n' +
            policy::printable_lines(part.value().get_string()) + '\n';
  }
  return text;
}

/// How many calls of each label got each verdict.
using VerdictCounts = std::map<std::string, std::map<Verdict, int>>;

std::string verdict_summary(const VerdictCounts& counts) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [label, of_label] : counts) {
    auto& row = rows.emplace_back(1, label.empty() ? "(none)" : policy::printable(label));
    for (const Verdict verdict : {Verdict::run, Verdict::review, Verdict::ask, Verdict::refuse}) {
      row.push_back(std::to_string(of_label.contains(verdict) ? of_label.at(verdict) : 0));
    }
  }
  return table({"LABEL", "RUN", "REVIEW", "ASK", "REFUSE"}, std::move(rows));
}

/// Describes each call's tool as its running server lists it.
mcp::Task<> use_listed_tools(std::shared_ptr<const config::Settings> settings,
                             std::span<TriedCall> calls) {
  for (const config::Server& server : settings->servers) {
    const auto is_its = [&](const TriedCall& one) { return one.call.tool->server == server.name; };
    if (std::ranges::none_of(calls, is_its)) continue;
    const auto offered = co_await routing::survey(settings, server);
    if (!offered)
      throw std::runtime_error("server " + server.name + ": " + offered.error().message);
    for (TriedCall& one : calls) {
      if (!is_its(one)) continue;
      const auto listed = std::ranges::find(*offered, one.call.tool->name,
                                            [](const auto& entry) { return entry.tool->name; });
      if (listed == offered->end()) {
        throw std::runtime_error("server " + server.name + " offers no tool " +
                                 policy::printable(one.call.tool->name));
      }
      one.call.tool = listed->tool;
    }
  }
}

mcp::Task<> explain_calls(Invocation invocation) {
  config::Overrides overrides = invocation.overrides();
  overrides.tolerant = !invocation.has("--connect");
  const auto settings = config::load(overrides);
  for (const std::string& notice : settings->notices) std::cerr << "autogate: " << notice << '\n';
  std::vector<TriedCall> calls = tried_calls(invocation, *settings);
  if (invocation.has("--connect")) co_await use_listed_tools(settings, calls);

  const bool as_json = invocation.has("--json");
  const bool with_prompt = invocation.has("--prompt");
  const bool is_list = !as_json && calls.size() > 1;
  VerdictCounts counts;
  bool has_prompt = false;
  for (const TriedCall& tried : calls) {
    std::vector<policy::Event> no_history;
    const gate::Rehearsal found =
        co_await gate::rehearse(settings, tried.call, std::move(no_history), nullptr);
    ++counts[tried.label][found.ruling.verdict];
    has_prompt |= found.prompt.has_value();
    std::cout << (as_json ? explanation_as_json : explanation_as_text)(tried, found, with_prompt)
              << (is_list ? "\n" : "");
  }
  if (is_list) std::cout << verdict_summary(counts);
  if (as_json || !has_prompt) co_return;
  if (!settings->classifier.endpoint) {
    std::cout << "No classifier is configured, so a person is asked in place of a review.\n";
  }
  if (!with_prompt) std::cout << "Add --prompt to see what the model would get.\n";
}

int run_explain(const Invocation& invocation) {
  mcp::run_to_end(explain_calls(invocation));
  return 0;
}

}  // namespace

Command explain_command() {
  return {
      .name = "explain",
      .summary = "Show how each step would judge a call, without running it or asking a model",
      .parameters = policy_options(
          {{.name = "CALL",
            .help = R"(mcp__SERVER__TOOL, or {"server": …, "tool": …, "arguments": …})"},
           {.name = "ARGUMENTS", .help = "The tool's arguments, as a JSON object"},
           {.name = "--shell", .help = "A command line for a shell tool", .value = "LINE"},
           {.name = "--file", .help = "Calls as JSON, one a line; - for stdin", .value = "FILE"},
           {.name = "--recorded-in",
            .help = "The directory that stands for the workspace in the file",
            .value = "DIR"},
           {.name = "--connect", .help = "Start the servers and use the tools that they list"},
           {.name = "--prompt", .help = "Show the exact prompt that the model would get"},
           {.name = "--json", .help = "Print one JSON object for each call"}}),
      .run = run_explain};
}

}  // namespace autogate::cli
