#pragma once

#include "gateway/gate/gate.hpp"

// What "always allow" has saved. The rules hold for one tool in one workspace, for as long as the
// tool keeps its definition.
namespace autogate::gate {

struct SavedRules {
  std::string tool;
  std::vector<std::string> rules;
};

[[nodiscard]] bool saves_rules(const config::Settings& settings);

/// `request` outlives these tasks.
Task<std::optional<policy::RuleSet>> load_saved_rules(store::Records& records,
                                                      const Request& request);
Task<> save_rules(store::Records& records, const Request& request, std::vector<std::string> rules);

/// Of the workspace in `settings`, which outlives these tasks.
Task<std::vector<SavedRules>> list_saved_rules(store::Records& records,
                                               const config::Settings& settings);
Task<> forget_saved_rules(store::Records& records, const config::Settings& settings,
                          std::string tool);

}  // namespace autogate::gate
