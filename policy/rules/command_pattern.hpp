#pragma once

#include <span>
#include <string>
#include <string_view>

namespace autogate::policy::rules {

/// A command line's words without their quotes, and its operators, joined by single spaces.
struct PlainCommand {
  std::string text;
  bool has_operators = false;
};

[[nodiscard]] PlainCommand plain_command(std::string_view line);

/// What stands between the parentheses of `Bash(…)`.
class CommandPattern {
 public:
  CommandPattern() = default;
  explicit CommandPattern(std::string_view specifier);

  /// `command` is plain.
  [[nodiscard]] bool matches(std::string_view command) const;
  /// The same for an allow rule, whose `scripts/*` does not span the `..` that leaves the
  /// directory.
  [[nodiscard]] bool admits(std::string_view command) const;
  /// Whether it matches some run of the words of a plain line.
  [[nodiscard]] bool occurs_in(std::string_view line) const;
  /// Whether it could match a command of which only the start is known.
  [[nodiscard]] bool may_match_from(std::string_view start) const;

  /// The words with which every match starts.
  [[nodiscard]] std::string_view leading_words() const;
  /// Text that every match has after those. May be empty.
  [[nodiscard]] std::string_view needle() const;
  /// Whether it spans several commands or a redirection, as `curl * | sh` does.
  [[nodiscard]] bool is_compound() const { return plain_.has_operators; }
  /// Whether it lets the agent run any code at all.
  [[nodiscard]] bool is_too_broad() const;
  [[nodiscard]] bool spells(std::span<const std::string> words) const;

 private:
  PlainCommand plain_;
};

/// The name of a plain command's program, in lower case and without its directory or version.
[[nodiscard]] std::string program_of(std::string_view command);

}  // namespace autogate::policy::rules
