#pragma once

#include <optional>
#include <string_view>

#include "policy/effect.hpp"
#include "policy/sql/lexer.hpp"

namespace autogate::policy::sql {

/// The first statement that drops, empties or overwrites a whole table, or more. It needs only the
/// outline of each statement, so it works in any dialect, at any length, and beside syntax errors.
[[nodiscard]] std::optional<Danger> find_destruction(std::string_view statements,
                                                     const Lexicon& lexicon);

}  // namespace autogate::policy::sql
