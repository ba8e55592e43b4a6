#pragma once

#include "gateway/clients/edit/syntax.hpp"

namespace autogate::clients::edit {

/// The lines of a text, and how to write more in the same manner.
class Layout {
 public:
  Layout(std::string_view text, Syntax syntax, const Node& root);

  [[nodiscard]] const std::string& newline() const { return newline_; }
  [[nodiscard]] std::size_t line_start(std::size_t at) const;
  /// Where the line's break starts.
  [[nodiscard]] std::size_t line_end(std::size_t at) const;
  [[nodiscard]] std::size_t next_line(std::size_t at) const;
  [[nodiscard]] std::size_t after_spaces(std::size_t at) const;
  /// The blanks before `at`, if nothing else is on its line before it.
  [[nodiscard]] std::optional<std::string> indent_before(std::size_t at) const;

  /// With an `indent`, which is that of the line it starts on, a long value takes several lines.
  [[nodiscard]] std::string print(const json::value& value,
                                  const std::optional<std::string>& indent) const;
  /// A key and what joins it to its value.
  [[nodiscard]] std::string print_key(std::string_view key) const;

 private:
  std::string_view text_;
  bool is_toml_;
  std::string newline_ = "\n";
  std::string indent_step_ = "  ";
};

}  // namespace autogate::clients::edit
