#pragma once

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

}  // namespace autogate::cli
