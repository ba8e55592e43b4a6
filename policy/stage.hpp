#pragma once

#include <optional>
#include <string_view>

namespace autogate::policy {

/// The step that settled a call, or sent it on. The audit log spells these as they are here.
enum class Stage {
  deny_rule,
  guard,
  own_controls,
  ask_rule,
  allow_rule,
  fast_path,
  external_write,
  mode,        ///< The mode refuses, runs or asks about whatever is left.
  unreadable,  ///< The classifier could not be shown the whole command or statement.
  classifier_stage1,
  classifier_stage2,
  person,
  hook,
  nobody_to_ask,
  delegated,
  rate_limit,
  cancelled,
  error,
};

[[nodiscard]] std::string_view name_of(Stage stage);
[[nodiscard]] std::optional<Stage> stage_named(std::string_view name);

}  // namespace autogate::policy
