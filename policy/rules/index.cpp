#include "policy/rules/index.hpp"

#include <utility>

#include "policy/text.hpp"

namespace autogate::policy::rules {

ToolNames::ToolNames(const Tool& tool) : is_agent(tool.profile.kind == Kind::agent) {
  if (tool.server.empty()) {
    own = tool_key(tool.name);
    group = tool_key(tool.profile.alias);
  } else {
    own = rule_name(tool);
    group = "mcp__" + rule_spelling(tool.server);
  }
}

void RuleList::add(Rule parsed) {
  const Rule* rule = &all.emplace_back(std::move(parsed));
  if (rule->name_is_prefix) {
    const std::string_view name = rule->name;
    on_name_prefixes_.add(name.substr(0, name.find_last_not_of('_') + 1), rule);
  } else if (rule->family == Family::named) {
    on_names_.emplace(rule->name, rule);
  } else if (rule->specifier.empty()) {
    on_whole_kinds.push_back(rule);
  } else if (rule->family == Family::shell) {
    // An operator may also be an argument, as in `find -exec … ;`.
    if (rule->command.is_compound()) on_whole_lines.push_back(rule);
    on_commands.add(rule->command.leading_words(), rule->command.needle(), rule);
  } else if (rule->family == Family::fetch) {
    on_hosts.emplace(rule->host, rule);
  }
  for (const PathPattern& pattern : rule->paths) {
    on_paths.add(pattern.glob.base(), pattern.glob.needle(), {rule, &pattern});
  }
}

std::vector<const Rule*> RuleList::naming(const ToolNames& names) const {
  std::vector<const Rule*> found;
  const auto look_up = [&](std::string_view name) {
    const auto [first, last] = on_names_.equal_range(name);
    for (auto entry = first; entry != last; ++entry) found.push_back(entry->second);
  };
  look_up(names.own);
  look_up(names.group);
  if (names.is_agent) look_up("agent");
  on_name_prefixes_.sift(names.own, [&](const Rule* rule) {
    if (names.own.starts_with(rule->name)) found.push_back(rule);
  });
  return found;
}

const Rule* RuleList::on_host(std::string_view host) const {
  while (true) {
    if (const auto found = on_hosts.find(host); found != on_hosts.end()) return found->second;
    const std::size_t dot = host.find('.');
    if (dot == std::string_view::npos) return nullptr;
    host.remove_prefix(dot + 1);
  }
}

bool governs_tool(Family family, const ToolProfile& profile) {
  const auto does = [&](Kind kind, Operation operation) {
    return profile.kind == kind && profile.operation == operation;
  };
  switch (family) {
    case Family::named:
      return false;
    case Family::shell:
      return profile.kind == Kind::shell;
    case Family::fetch:
      return profile.kind == Kind::fetch;
    case Family::read:
      return profile.kind == Kind::read;
    case Family::search:
      return does(Kind::read, Operation::search);
    case Family::glob:
      return does(Kind::read, Operation::glob);
    case Family::list:
      return does(Kind::read, Operation::list);
    case Family::edit:
      return profile.kind == Kind::write;
    case Family::write:
      return does(Kind::write, Operation::plain) || does(Kind::write, Operation::move);
    case Family::notebook:
      return does(Kind::write, Operation::notebook);
  }
  return false;
}

bool governs_effect(Family family, const ToolProfile& profile, Effect::Access access) {
  const bool of_tool = governs_tool(family, profile);
  switch (access) {
    case Effect::Access::list:
    case Effect::Access::read:
      return family == Family::read || (of_tool && profile.kind == Kind::read);
    case Effect::Access::write:
    case Effect::Access::edit:
      if (profile.kind == Kind::write) return of_tool;
      return family == Family::edit || (family == Family::write && access == Effect::Access::write);
    case Effect::Access::fetch:
      return family == Family::fetch;
  }
  return false;
}

std::optional<CommandPattern> command_pattern_of(const Rule& rule, const ToolProfile& profile) {
  if (profile.kind != Kind::shell) return std::nullopt;
  for (const ArgumentTest& test : rule.tests) {
    if (equal_ignoring_case(test.key, profile.command)) return CommandPattern(test.value);
  }
  return rule.literal.empty() ? std::nullopt : std::optional(CommandPattern(rule.literal));
}

bool is_suspended(const Rule& rule, const ToolProfile& profile) {
  if (rule.is_too_broad) return true;
  if (rule.family != Family::named) return false;
  if (profile.kind != Kind::shell) return profile.kind == Kind::agent;
  const std::optional<CommandPattern> pattern = command_pattern_of(rule, profile);
  return !pattern || pattern->is_too_broad();
}

}  // namespace autogate::policy::rules
