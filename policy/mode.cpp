#include "policy/mode.hpp"

#include <array>

#include "policy/names.hpp"

namespace autogate::policy {
namespace {

constexpr auto mode_names =
    std::to_array<std::string_view>({"plan", "default", "auto-edit", "auto", "yolo"});

}  // namespace

std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

std::optional<Mode> mode_named(std::string_view name) {
  return enumerator_named<Mode>(mode_names, name);
}

}  // namespace autogate::policy
