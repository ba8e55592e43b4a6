#pragma once

#include <optional>
#include <string_view>

namespace autogate::policy {

/// From the strictest to the loosest. Users spell `manual` as `default`, and `automatic` as `auto`.
enum class Mode { plan, manual, auto_edit, automatic, yolo };

[[nodiscard]] std::string_view name_of(Mode mode);
[[nodiscard]] std::optional<Mode> mode_named(std::string_view name);

}  // namespace autogate::policy
