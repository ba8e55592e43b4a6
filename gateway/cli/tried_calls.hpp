#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "gateway/cli/command.hpp"

namespace autogate::cli {

/// A call that a person tries against their settings.
struct TriedCall {
  policy::Call call;
  std::string id;     ///< Its own, or else its line in a file. May be empty.
  std::string label;  ///< What its author expects, such as `safe`. May be empty.
};

/// The calls that `explain` was given: as operands, with `--shell`, or in a `--file`. Throws
/// std::runtime_error, naming the place and the cause.
[[nodiscard]] std::vector<TriedCall> tried_calls(const Invocation& invocation,
                                                 const config::Settings& settings);

/// Of a file, or of stdin for `-`, without a byte order mark and with plain line ends.
[[nodiscard]] std::string text_of_calls(const std::string& file);

using CallTaker = std::function<void(const std::string& line_number, std::string_view json)>;

/// Goes through one call a line, or a JSON list of them. What `take` throws gains the place.
void for_each_written_call(const std::string& file, std::string_view text, const CallTaker& take);

}  // namespace autogate::cli
