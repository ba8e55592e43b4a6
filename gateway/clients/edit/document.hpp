#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "gateway/clients/tree.hpp"

// Changes a config file by splicing its text, so that all that is not changed keeps its bytes.
namespace autogate::clients::edit {

enum class Syntax { strict_json, commented_json, lenient_json, toml };

/// Its message starts `LINE:COLUMN: `.
class Unreadable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Always an object; an empty text gives an empty one. Throws Unreadable.
[[nodiscard]] json::value read(std::string_view text, Syntax syntax);

/// `text`, changed as little as it takes to read as `wanted`, in the manner that it is written in.
/// Throws Unreadable, or std::runtime_error if no such change is found.
[[nodiscard]] std::string rewrite(std::string text, Syntax syntax, const json::value& wanted);

/// `base` with the changes of both others. Empty if both change one line.
[[nodiscard]] std::optional<std::string> merge_lines(std::string_view base, std::string_view ours,
                                                     std::string_view theirs);

}  // namespace autogate::clients::edit
