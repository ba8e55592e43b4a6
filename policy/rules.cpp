#include "policy/rules.hpp"

#include <algorithm>
#include <set>

#include "policy/call.hpp"
#include "policy/rules/index.hpp"
#include "policy/text.hpp"

namespace autogate::policy {
namespace {

rules::Rule parse_quoting(std::string_view text, bool restricts, const rules::Anchors& anchors) {
  try {
    return rules::parse_rule(text, restricts, anchors);
  } catch (const BadRule& fault) {
    throw BadRule("the rule \"" + printable(shorten(text, 200)) +
                  "\" cannot be read: " + printable(fault.what()));
  }
}

}  // namespace

void check_rule(std::string_view rule) {
  const Places nowhere;
  parse_quoting(rule, true, {nowhere});
}

RuleSet::RuleSet() {
  static const auto none = std::make_shared<const Index>();
  index_ = none;
}

RuleSet::RuleSet(const RuleTexts& texts, const Places& places, RealPath real_path) {
  const auto index = std::make_shared<Index>();
  const auto fill = [&](rules::RuleList& list, const std::vector<std::string>& written) {
    for (const std::string& text : written) {
      list.add(parse_quoting(text, &list != &index->allow, {places, real_path}));
    }
  };
  fill(index->allow, texts.allow);
  fill(index->ask, texts.ask);
  fill(index->approver_only, texts.approver_only);
  fill(index->deny, texts.deny);
  index_ = index;
}

std::vector<std::string> RuleSet::suspended(std::span<const Tool> tools) const {
  std::set<const rules::Rule*> for_tools;
  for (const Tool& tool : tools) {
    for (const rules::Rule* rule : index_->allow.naming(rules::ToolNames(tool))) {
      if (rules::is_suspended(*rule, tool.profile)) for_tools.insert(rule);
    }
  }
  std::vector<std::string> texts;
  for (const rules::Rule& rule : index_->allow.all) {
    if (rule.is_too_broad || for_tools.contains(&rule)) texts.push_back(rule.text);
  }
  return texts;
}

std::optional<std::string> RuleSet::naming_other_than(std::string_view server) const {
  const std::string own = "mcp__" + rule_spelling(server);
  const std::string own_tools = own + "__";
  for (const auto* list : {&index_->deny, &index_->approver_only, &index_->ask, &index_->allow}) {
    for (const rules::Rule& rule : list->all) {
      const bool fits = rule.name == own || rule.name.starts_with(own_tools) ||
                        (rule.name_is_prefix && own_tools.starts_with(rule.name));
      if (rule.name.starts_with("mcp__") && !fits) return rule.text;
    }
  }
  return std::nullopt;
}

}  // namespace autogate::policy
