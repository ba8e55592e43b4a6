#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace autogate::policy::paths {

/// Whether one name fits a pattern of `*`, `?` and `[]`. A leading dot is not special.
[[nodiscard]] bool name_fits(const std::string& pattern, std::string_view name);

[[nodiscard]] bool has_wildcard(std::string_view pattern);

/// Without the backslashes that take away the meaning of a character.
[[nodiscard]] std::string unescaped(std::string_view pattern);

/// `path` as a pattern that matches nothing else.
[[nodiscard]] std::string escape_wildcards(std::string_view path);

/// The patterns that `pattern` stands for, without `{a,b}` and with each `**` a name of its own.
/// Empty if there are too many.
[[nodiscard]] std::vector<std::string> alternatives_of(std::string_view pattern);

/// A pattern for absolute, normal paths, in which the name `**` spans any number of names.
class Glob {
 public:
  /// `pattern`, below `directory`, which is taken literally.
  Glob(std::string_view directory, std::string_view pattern);

  [[nodiscard]] bool matches(std::string_view path) const;
  /// Whether something below `directory` could match.
  [[nodiscard]] bool may_match_below(std::string_view directory) const;
  /// Whether each match has a name that starts with a dot after its wildcards begin.
  [[nodiscard]] bool matches_only_hidden() const;

  /// The literal start: every match is this path or lies below it.
  [[nodiscard]] const std::string& base() const { return base_; }
  /// Text that every match has after its base. May be empty.
  [[nodiscard]] const std::string& needle() const { return needle_; }
  /// The pattern of the last name.
  [[nodiscard]] std::string last_pattern() const;
  /// A path that looks like the pattern.
  [[nodiscard]] std::string example() const;

  [[nodiscard]] Glob with_base(std::string base) const;
  /// Also matches all that lies below a match.
  [[nodiscard]] Glob with_contents() const;

 private:
  std::string base_;
  std::vector<std::string> rest_;
  std::string needle_;
};

}  // namespace autogate::policy::paths
