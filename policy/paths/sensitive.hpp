#pragma once

#include <string_view>

#include "policy/places.hpp"

// Files that are told apart by their names, in any letter case and at any depth.
namespace autogate::policy::paths {

/// Whether writing `path` could make code run later, or change how an agent behaves.
[[nodiscard]] bool is_protected(std::string_view path, const Places& places);

/// What makes a protected path of a directory so named, as `/workflows` does of `.github`; or
/// empty.
[[nodiscard]] std::string_view protected_name_below(std::string_view directory_name);

/// Whether every name that fits `pattern` is that of source code, prose or the like.
[[nodiscard]] bool picks_only_harmless(std::string_view pattern);

/// Whether `path` is likely to hold credentials.
[[nodiscard]] bool is_secret(std::string_view path, const Places& places);

/// Whether these lines of a `.gitignore` make a plain `rg` read secret files, as `!.env` does.
[[nodiscard]] bool unhides_secrets(std::string_view ignore_lines, const Places& places);

/// Whether a shell glob picks out secret files, as `.en*` and `*.p?m` do and `*.json` does not.
[[nodiscard]] bool aims_at_secrets(std::string_view pattern);

}  // namespace autogate::policy::paths
