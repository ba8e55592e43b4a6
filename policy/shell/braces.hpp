#pragma once

#include <optional>
#include <string>
#include <vector>

namespace autogate::policy::shell {

/// The words that brace expansion makes of a pattern in which a backslash quotes. Empty if they
/// are too many, or the braces are beyond plain lists and ranges.
[[nodiscard]] std::optional<std::vector<std::string>> expand_braces(const std::string& pattern);

}  // namespace autogate::policy::shell
