#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace autogate::config::reading {

class UnsetVariable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Expands `${VAR}`, `${VAR:-default}` and, only when it is set, `$VAR`. Anything else stays as it
/// is written, and values are not expanded again. Throws UnsetVariable.
[[nodiscard]] std::string expand_variables(std::string_view text);

}  // namespace autogate::config::reading
