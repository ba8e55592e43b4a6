#pragma once

#include <string>
#include <string_view>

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
  void feed_string(char byte);
  void keep(char byte);

  std::string text_;
  std::string string_;  ///< The start of the string that is being read.
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace autogate::mcp
