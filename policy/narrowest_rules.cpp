#include <algorithm>
#include <array>

#include "policy/conduct.hpp"
#include "policy/decide.hpp"
#include "policy/hindrances.hpp"
#include "policy/paths/glob.hpp"
#include "policy/rules/allowance.hpp"
#include "policy/rules/host.hpp"

namespace autogate::policy {
namespace {

constexpr std::size_t most_rules_offered = 16;

/// Empty if a star in the command would make the rule wider than it looks.
std::string rule_for_command(std::string_view command) {
  if (command.empty() || command.find('*') != std::string_view::npos) return "";
  std::string rule = "Bash(";
  for (const char letter : command) {
    if (std::string_view("'\"\\;|&<>").find(letter) != std::string_view::npos) rule += '\\';
    rule += letter;
  }
  return rule + ")";
}

std::vector<std::string> rules_for_paths(std::string_view family, const Act& act) {
  std::vector<std::string> texts;
  const auto add = [&](const std::string& path) {
    texts.push_back(std::string(family) + "(/" + paths::escape_wildcards(path) + ")");
  };
  for (const paths::Target& target : act.targets) {
    add(target.written);
    std::ranges::for_each(target.redirected, add);
  }
  return texts;
}

/// An empty text stands for a rule that cannot be written.
std::vector<std::string> rules_for(const Call& call, const Conduct& conduct, const Act& act) {
  const ToolProfile& profile = call.tool->profile;
  switch (profile.kind) {
    case Kind::shell:
      return {rule_for_command(act.part.written)};
    case Kind::read:
      return rules_for_paths("Read", act);
    case Kind::write:
      return rules_for_paths("Edit", act);
    case Kind::sql: {
      const std::string& statement = conduct.texts.front();
      if (statement.find_first_of("*,") != std::string::npos) return {""};
      return {rule_name(*call.tool) + "(" + profile.statement + ":" + statement + ")"};
    }
    case Kind::fetch: {
      std::vector<std::string> texts;
      for (const Effect& fetch : act.fetches) {
        const std::optional<std::string> host = rules::host_of(fetch.target);
        texts.push_back(host ? "WebFetch(domain:" + *host + ")" : "");
      }
      return texts;
    }
    default:
      return {rule_name(*call.tool)};
  }
}

/// Whether `call` would run in default mode, by rules that auto mode does not suspend.
bool runs_under(const std::vector<std::string>& texts, const Policy& policy, const Call& call,
                const FileSystem& files) {
  try {
    const RuleSet saved({.allow = texts}, policy.places);
    if (!saved.suspended({call.tool.get(), 1}).empty()) return false;
    const Circumstances circumstances{.mode = Mode::manual, .saved_rules = &saved};
    return decide(policy, call, circumstances, files).verdict == Verdict::run;
  } catch (const BadRule&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> narrowest_rules(const Policy& policy, const Call& call,
                                         const FileSystem& files) {
  paths::Disk disk(policy.places, files);
  const Conduct conduct = conduct_of(call, disk);
  const std::array lists{&policy.rules.index().allow};
  const rules::Allowance allowance(lists, true, call, rules::ToolNames(*call.tool), conduct);
  const Tool& tool = *call.tool;
  const bool parts_may_be_fast = tool.profile.kind == Kind::shell && tool.shares_file_system &&
                                 !tool.drifted && !conduct.oddity;

  std::vector<std::string> texts;
  for (const Act& act : conduct.acts) {
    if (act.part.danger) return {};
    const bool is_fast = parts_may_be_fast && act.part.read_only && !unusual_target(act, disk);
    if (is_fast || allowance.covering(act) != nullptr) continue;
    for (std::string& text : rules_for(call, conduct, act)) {
      if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
      if (texts.size() > most_rules_offered) return {};
    }
  }
  return runs_under(texts, policy, call, files) ? texts : std::vector<std::string>();
}

}  // namespace autogate::policy
