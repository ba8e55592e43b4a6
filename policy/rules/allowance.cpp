#include "policy/rules/allowance.hpp"

#include <algorithm>

#include "policy/rules/argument_tests.hpp"
#include "policy/rules/host.hpp"
#include "policy/sql/analysis.hpp"
#include "policy/text.hpp"

namespace autogate::policy::rules {

Allowance::Allowance(std::span<const RuleList* const> lists, bool suspends, const Call& call,
                     const ToolNames& names, const Conduct& conduct)
    : lists_(lists), suspends_(suspends), profile_(call.tool->profile), conduct_(conduct) {
  for (const RuleList* list : lists_) {
    for (const Rule* rule : list->on_whole_kinds) {
      if (governs_tool(rule->family, profile_) && in_force(*rule)) tool_rules_.push_back({rule});
    }
    for (const Rule* rule : list->naming(names)) {
      if (!in_force(*rule) || !admits_arguments(*rule, call)) continue;
      tool_rules_.push_back({rule, command_pattern_of(*rule, profile_)});
    }
    if (profile_.kind != Kind::shell || conduct.texts.size() != 1) continue;
    for (const Rule* rule : list->on_whole_lines) {
      if (rule->specifier == trim(conduct.texts.front()) && in_force(*rule)) line_rule_ = rule;
    }
  }
}

const Rule* Allowance::covering(const Act& act) const {
  if (profile_.kind == Kind::shell)
    return conduct_.understood ? covering_command(act.part) : nullptr;
  if (act.part.danger) return covering_statement();
  if (!tool_rules_.empty()) return tool_rules_.front().rule;
  if (!conduct_.understood || conduct_.has_stray_place) return nullptr;
  return profile_.kind == Kind::fetch ? covering_fetches(act) : covering_targets(act);
}

bool Allowance::in_force(const Rule& rule) const {
  return !suspends_ || !is_suspended(rule, profile_);
}

const Rule* Allowance::covering_command(const shell::Part& part) const {
  const bool is_plain = part.literal && !conduct_.is_command_altered;
  if (line_rule_ != nullptr && is_plain) return line_rule_;
  const auto admits = [&](const CommandPattern& pattern) {
    return is_plain && !part.redirects_to_file && pattern.admits(part.written) &&
           (!part.danger || pattern.spells(part.dangerous_words));
  };
  for (const auto& [rule, command] : tool_rules_) {
    if (command ? admits(*command) : !part.danger) return rule;
  }
  const Rule* found = nullptr;
  for (const RuleList* list : lists_) {
    list->on_commands.along(part.written, [&](const Rule* rule) {
      if (admits(rule->command) && in_force(*rule)) found = rule;
    });
  }
  return found;
}

/// A rule spells out a destructive statement if its own pattern reads as one. A pattern holds no
/// comma, so it does not spell out a list of tables.
const Rule* Allowance::covering_statement() const {
  const auto has_list = [](const std::string& text) { return text.find(',') != std::string::npos; };
  if (std::ranges::any_of(conduct_.texts, has_list)) return nullptr;
  for (const ToolRule& candidate : tool_rules_) {
    for (const ArgumentTest& test : candidate.rule->tests) {
      if (!equal_ignoring_case(test.key, profile_.statement)) continue;
      std::string example = test.value;
      std::ranges::replace(example, '*', 'x');
      if (sql::analyse(example, profile_.dialect).danger) return candidate.rule;
    }
  }
  return nullptr;
}

const Rule* Allowance::covering_path(const std::string& path) const {
  const Rule* found = nullptr;
  for (const RuleList* list : lists_) {
    list->on_paths.along(path, [&](const PathEntry& entry) {
      if (governs_tool(entry.rule->family, profile_) && entry.pattern->glob.matches(path)) {
        found = entry.rule;
      }
    });
  }
  return found;
}

const Rule* Allowance::covering_targets(const Act& act) const {
  const Rule* found = nullptr;
  for (const paths::Target& target : act.targets) {
    // A symlink in an allowed directory does not carry the permission to where it leads.
    const bool strays = target.any_path([&](const std::string& path) {
      found = covering_path(path);
      return found == nullptr;
    });
    if (strays || !target.known()) return nullptr;
  }
  return found;
}

const Rule* Allowance::covering_fetches(const Act& act) const {
  const Rule* found = nullptr;
  for (const Effect& fetch : act.fetches) {
    if (!is_web_address(fetch.target)) return nullptr;
    const std::optional<std::string> host = host_of(fetch.target);
    found = nullptr;
    for (const RuleList* list : lists_) {
      if (host && found == nullptr) found = list->on_host(*host);
    }
    if (found == nullptr) return nullptr;
  }
  return act.targets.empty() ? found : nullptr;
}

}  // namespace autogate::policy::rules
