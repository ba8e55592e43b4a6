#pragma once

#include <array>
#include <optional>
#include <string_view>

// Secrets that the name in front of them gives away.
namespace autogate::policy::secrets {

struct SecretName {
  std::string_view text;
  std::string_view type;
  /// It hardly ever names anything else. `token` alone may be a lexer's; `access_token` is not.
  bool is_sure = false;
};

/// Each name that `secret_name` knows holds one of these, in some letter case.
inline constexpr auto name_clues = std::to_array<std::string_view>(
    {"pas", "pwd", "oki", "sig", "uth", "ede", "oke", "ecr", "key"});

/// Goes by the last words of a name in any spelling: `DB_PASSWORD`, `apiKey`, `--auth-token`.
[[nodiscard]] std::optional<SecretName> secret_name(std::string_view name);

enum class Written {
  as_data,     ///< A whole argument of a call.
  as_literal,  ///< In quotes, or where no expression can stand.
  as_setting,  ///< Bare, after a colon, to the end of its line: YAML, or a declaration's type.
  as_code,     ///< Bare, where it may well be a variable.
};

[[nodiscard]] bool is_secret_value(const SecretName& name, std::string_view value, Written written);

/// Whether `value` only marks a secret's place, as `$TOKEN`, `<key>` and `your-api-key` do.
[[nodiscard]] bool stands_for_a_secret(std::string_view value);

}  // namespace autogate::policy::secrets
