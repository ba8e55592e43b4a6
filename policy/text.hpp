#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

namespace autogate::policy {

/// Letter case here means ASCII's.
[[nodiscard]] constexpr char lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}
[[nodiscard]] std::string lower(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view left, std::string_view right);

[[nodiscard]] std::string_view trim(std::string_view text);

/// The pieces between separators, without the empty ones.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

template <typename Texts>
[[nodiscard]] std::string join(const Texts& texts, std::string_view separator) {
  std::string joined;
  std::string_view before;
  for (const auto& text : texts) {
    joined.append(before).append(text);
    before = separator;
  }
  return joined;
}

/// Whether all of `text` fits `pattern`, in which `*` spans anything and nothing else is special.
[[nodiscard]] bool matches_wildcard(std::string_view pattern, std::string_view text);

/// The longest start of `text` within `bytes` that splits no character.
[[nodiscard]] std::string_view cut_utf8(std::string_view text, std::size_t bytes);

/// The same, ending in an ellipsis if anything was cut.
[[nodiscard]] std::string shorten(std::string_view text, std::size_t bytes);

/// `text` on one line, with everything that a terminal would act on or hide (controls, direction
/// marks, invisible characters, invalid bytes) spelt out as `\n`, `\u{202e}` or `\xff`.
[[nodiscard]] std::string printable(std::string_view text);

/// The same, but line feeds and tabs stay.
[[nodiscard]] std::string printable_lines(std::string_view text);

/// Compact JSON. Unlike `boost::json::serialize`, it writes 19.99 as 19.99.
[[nodiscard]] std::string print_json(const boost::json::value& value);

/// The same, indented by two spaces.
[[nodiscard]] std::string pretty_json(const boost::json::value& value);

/// The candidate that `word` is most likely a misspelling of, if any is near.
[[nodiscard]] std::optional<std::string> closest(std::string_view word,
                                                 const std::vector<std::string_view>& candidates);

}  // namespace autogate::policy
