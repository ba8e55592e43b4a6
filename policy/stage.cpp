#include "policy/stage.hpp"

#include <array>

#include "policy/names.hpp"

namespace autogate::policy {
namespace {

constexpr auto stage_names = std::to_array<std::string_view>(
    {"deny_rule", "guard", "own_controls", "ask_rule", "allow_rule", "fast_path", "external_write",
     "mode", "unreadable", "classifier_stage1", "classifier_stage2", "person", "hook",
     "nobody_to_ask", "delegated", "rate_limit", "cancelled", "error"});
static_assert(stage_names.size() == static_cast<std::size_t>(Stage::error) + 1);

}  // namespace

std::string_view name_of(Stage stage) { return stage_names.at(static_cast<std::size_t>(stage)); }

std::optional<Stage> stage_named(std::string_view name) {
  return enumerator_named<Stage>(stage_names, name);
}

}  // namespace autogate::policy
