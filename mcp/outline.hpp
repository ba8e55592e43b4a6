#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcp/json_text.hpp"

namespace autogate::mcp {

/// Reduces a message that is too large or too deep to keep to its top level, in bounded memory, so
/// that it can still be answered: `{"result":{"a":[1]},"id":7}` becomes `{"result":{},"id":7}`.
/// Long strings become `null`. It does not validate, so the outline of junk is junk.
class Outline {
 public:
  [[nodiscard]] static std::string of(std::string_view message);

  void feed(std::string_view bytes);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  /// Returns how many bytes it took.
  std::size_t feed_part(std::string_view bytes);

  std::string text_;
  std::optional<ValueEnd> part_;  ///< The key or value that is being read.
  std::string start_of_part_;
};

}  // namespace autogate::mcp
