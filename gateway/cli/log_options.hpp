#pragma once

#include <string>

#include "gateway/cli/command.hpp"
#include "gateway/store/reading/filter.hpp"

// Options that `log` and `suggest` share. Both functions throw if the value is malformed.
namespace autogate::cli {

[[nodiscard]] store::Time since_option(const std::string& text);
[[nodiscard]] std::size_t count_option(const Invocation& invocation, const std::string& name,
                                       std::size_t usual);

}  // namespace autogate::cli
