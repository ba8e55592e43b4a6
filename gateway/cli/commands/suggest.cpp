#include <iostream>
#include <span>

#include "gateway/cli/log_advice.hpp"
#include "gateway/cli/options.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/store/json_lines.hpp"
#include "gateway/store/store.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

constexpr std::size_t usual_least_calls = 3;
constexpr std::size_t usual_proposals = 20;

/// A member of the settings, `depth` levels down. Empty if there is nothing to propose.
std::string proposed_list(std::string_view key, std::span<const Proposal> proposals,
                          std::size_t most, std::size_t depth) {
  const std::string margin(depth * 2, ' ');
  std::string lines;
  for (const Proposal& proposal : proposals.first(std::min(most, proposals.size()))) {
    // Nobody can check a rule that holds what a terminal does not show.
    if (policy::printable(proposal.text) != proposal.text) continue;
    lines.append(margin).append("  ").append(styled(Style::dim, "// " + proposal.evidence));
    lines.append("\n  ").append(margin);
    store::append_json_string(lines, proposal.text);
    lines += ",\n";
  }
  return lines.empty() ? "" : margin + '"' + std::string(key) + "\": [\n" + lines + margin + "],\n";
}

int run_suggest(const Invocation& invocation) {
  const auto settings = tolerant_settings(invocation);
  const std::size_t least = count_option(invocation, "--at-least", usual_least_calls);
  const std::size_t most = count_option(invocation, "--limit", usual_proposals);
  store::AuditFilter filter;
  filter.require_since(since_option(invocation.value("--since").value_or("30d")));
  store::AuditFollower follower(store::audit_path(*settings), std::move(filter));
  const Advice advice = advise(follower, *settings, static_cast<std::int64_t>(least));

  std::string members = proposed_list("allow", advice.allow_rules, most, 2);
  const std::string hints = proposed_list("allow", advice.allow_hints, most, 4) +
                            proposed_list("softDeny", advice.soft_deny_hints, most, 4);
  if (!hints.empty()) {
    members += "    \"autoMode\": {\n      \"hints\": {\n" + hints + "      },\n    },\n";
  }
  if (members.empty()) {
    std::cerr << "Nothing to suggest: a rule needs " << least
              << " calls that the model or a person allowed, and none that either refused.\n";
    return 0;
  }
  std::cout << styled(Style::dim,
                      "// These quote what agents ran. Read each one, and copy those "
                      "that you want into your settings.")
            << "\n{\n  \"permissions\": {\n"
            << members << "  },\n}\n";
  return 0;
}

}  // namespace

Command suggest_command() {
  return {
      .name = "suggest",
      .summary = "Propose narrow rules and hints from the audit log",
      .parameters =
          {{.name = "--since", .help = "How far back to look (default: 30d)", .value = "WHEN"},
           {.name = "--at-least", .help = "The calls that a rule needs (default: 3)", .value = "N"},
           {.name = "--limit", .help = "The most in each list (default: 20)", .value = "N"}},
      .run = run_suggest};
}

}  // namespace autogate::cli
