#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "policy/arguments.hpp"

namespace autogate::policy {

/// `text` with each secret replaced by a placeholder that gives its type.
[[nodiscard]] std::string redact(std::string_view text);

/// All of the arguments, uncut, as JSON text with each secret replaced.
[[nodiscard]] std::string redact(const Arguments& arguments);

/// A copy with each secret replaced. Empty if there is none, which costs no memory to find out.
[[nodiscard]] std::optional<boost::json::object> without_secrets(const Arguments& arguments);

}  // namespace autogate::policy
