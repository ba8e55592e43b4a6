#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "policy/conduct.hpp"
#include "policy/rules/index.hpp"

namespace autogate::policy::rules {

/// What the allow rules say of one call.
class Allowance {
 public:
  /// With `suspends`, rules that are too broad count for nothing.
  Allowance(std::span<const RuleList* const> lists, bool suspends, const Call& call,
            const ToolNames& names, const Conduct& conduct);

  /// A rule that covers `act`. If the act is dangerous, the rule spells out its form.
  [[nodiscard]] const Rule* covering(const Act& act) const;

 private:
  struct ToolRule {
    const Rule* rule;
    std::optional<CommandPattern> command;
  };

  [[nodiscard]] bool in_force(const Rule& rule) const;
  [[nodiscard]] const Rule* covering_command(const shell::Part& part) const;
  [[nodiscard]] const Rule* covering_statement() const;
  [[nodiscard]] const Rule* covering_path(const std::string& path) const;
  [[nodiscard]] const Rule* covering_targets(const Act& act) const;
  [[nodiscard]] const Rule* covering_fetches(const Act& act) const;

  std::span<const RuleList* const> lists_;
  bool suspends_;
  const ToolProfile& profile_;
  const Conduct& conduct_;
  std::vector<ToolRule> tool_rules_;  ///< Those that cover the tool, with these arguments.
  const Rule* line_rule_ = nullptr;   ///< One that is the very command line.
};

}  // namespace autogate::policy::rules
