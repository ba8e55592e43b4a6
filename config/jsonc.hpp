#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

// JSON with comments and trailing commas, read into a tree that knows where each part stands.
namespace autogate::config::jsonc {

struct Node {
  enum class Type { null, boolean, number, string, array, object };

  Type type = Type::null;
  std::string text;            ///< A string, decoded; any other scalar, as written.
  std::vector<Node> children;  ///< Elements or members, in order, with any repeated keys.
  std::string key;             ///< Of a member.
  std::size_t start = 0;       ///< The offset of a member's key; otherwise the same as `begin`.
  std::size_t begin = 0;       ///< The value's own bytes.
  std::size_t end = 0;

  /// The last member of that name.
  [[nodiscard]] const Node* find(std::string_view name) const;
  [[nodiscard]] boost::json::value to_value() const;
};

struct SyntaxError : std::runtime_error {
  SyntaxError(std::size_t at, const std::string& problem) : runtime_error(problem), offset(at) {}

  std::size_t offset;
};

/// Skips a byte order mark. A text with no value in it gives `null`. Throws SyntaxError.
[[nodiscard]] Node parse(std::string_view text);

/// `LINE:COLUMN`, from 1, in characters.
[[nodiscard]] std::string position_of(std::string_view text, std::size_t offset);

}  // namespace autogate::config::jsonc
