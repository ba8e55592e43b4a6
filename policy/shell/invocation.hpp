#pragma once

#include <bitset>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/shell/program.hpp"
#include "policy/shell/state.hpp"
#include "policy/shell/vocabulary.hpp"

namespace autogate::policy::shell {

struct Option {
  std::string name;  ///< `-n` or `--name`.
  Role role = Role::text;
  const Field* word = nullptr;
  std::optional<Field> value;
};

/// A program's arguments, sorted as its entry in the table says.
struct Invocation {
  const Program& program;
  const Field& verb;  ///< The program's name, or its last subcommand.
  Fields arguments;
  std::vector<Option> options;
  std::bitset<role_count> roles;  ///< Those of the options.
  std::vector<const Field*> operands;
  std::size_t dashes = nowhere;    ///< How many operands come before `--`.
  Fields rest;                     ///< Where an operand ends the options: the words from it on.
  bool understood = true;          ///< Every option is listed, and no other word can be one.
  bool rest_may_be_value = false;  ///< The word before `rest` is an option that is not listed.
  bool wants_help = false;

  std::vector<const Field*> patterns;
  Scope scope;

  /// The last of the options called one of `names`.
  [[nodiscard]] const Option* find(std::string_view names) const;
  [[nodiscard]] const Option* find(Role role) const;
  [[nodiscard]] bool has(std::string_view names) const { return find(names) != nullptr; }
  [[nodiscard]] bool has(Role role) const { return roles.test(static_cast<std::size_t>(role)); }
  [[nodiscard]] bool has_only(std::string_view names) const;
};

[[nodiscard]] Invocation parse_arguments(const Program& program, const Field& verb,
                                         Fields arguments, bool ordered);

/// Throws if the table misspells it.
[[nodiscard]] Role role_named(std::string_view name);

}  // namespace autogate::policy::shell
