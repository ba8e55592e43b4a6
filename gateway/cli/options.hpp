#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gateway/cli/command.hpp"
#include "gateway/store/times.hpp"

// Reading the options that several commands take.
namespace autogate::cli {

/// For a command that reaches no server, and so needs none of their variables.
[[nodiscard]] config::Overrides tolerant_overrides(const Invocation& invocation);
[[nodiscard]] std::shared_ptr<const config::Settings> tolerant_settings(
    const Invocation& invocation);

/// Empty unless `text` is all digits, and fits.
[[nodiscard]] std::optional<std::size_t> whole_number(std::string_view text);

/// These two throw if the value is malformed.
[[nodiscard]] std::size_t count_option(const Invocation& invocation, const std::string& name,
                                       std::size_t usual);
[[nodiscard]] store::Time since_option(const std::string& text);

}  // namespace autogate::cli
