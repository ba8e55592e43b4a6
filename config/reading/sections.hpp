#pragma once

#include "config/reading/layers.hpp"

// From the merged tree to the structs. Each throws SettingsError. `root` is the whole tree or, for
// rules and hints, a group's part of it.
namespace autogate::config::reading {

[[nodiscard]] policy::RuleTexts read_rules(const Setting& root);
/// Points at the first rule that cannot be parsed.
void check_rules(const Setting& root);
[[nodiscard]] policy::Hints read_hints(const Setting& root, const Context& context);
/// Adds those of `more` that there is room for.
void add_hints(policy::Hints& hints, const policy::Hints& more);
/// `wanted`, or if that is forbidden, the nearest stricter mode that is not.
[[nodiscard]] policy::Mode permitted_mode(policy::Mode wanted, const Setting& forbidden,
                                          const Context& context);

[[nodiscard]] Classifier read_classifier(const Setting& root, const Context& context);
[[nodiscard]] std::vector<Hook> read_hooks(const Setting& event, const Context& context);

/// Sets `servers`, `described` and `prefixes_names`.
void read_servers(const Setting& root, const Context& context, Settings& settings);

[[nodiscard]] Team read_team(const Setting& root, const Context& context);
[[nodiscard]] PolicySource read_policy_source(const Setting& root, const Context& context);

/// The files with keys in them that the settings name.
[[nodiscard]] std::vector<std::string> key_files(const Setting& root);
/// All but the workspace. `settings` has its hooks and its audit log.
[[nodiscard]] policy::Places read_places(const Layers& layers, const Context& context,
                                         const Settings& settings);

}  // namespace autogate::config::reading
