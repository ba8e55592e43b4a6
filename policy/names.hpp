#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace autogate::policy {

/// The enumerator called `name`, given the names of all of them in order.
template <typename Enum>
[[nodiscard]] std::optional<Enum> enumerator_named(std::span<const std::string_view> names,
                                                   std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace autogate::policy
