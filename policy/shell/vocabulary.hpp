#pragma once

#include <algorithm>
#include <string_view>

/// Tables here hold lists as one string of words with spaces between, which costs no start-up time.
namespace autogate::policy::shell {

constexpr auto nowhere = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_lower(c) || (c >= 'A' && c <= 'Z'); }
constexpr bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }
constexpr bool is_one_of(char c, std::string_view set) {
  return std::ranges::find(set, c) != set.end();
}

constexpr bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

constexpr bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != nowhere;
}

constexpr bool has_any_of(std::string_view text, std::string_view set) {
  return std::ranges::any_of(set, [text](char c) { return text.find(c) != nowhere; });
}

/// The letters, digits and underscores that `text` starts with.
constexpr std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_name_character)};
}

constexpr bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && leading_name(text).size() == text.size();
}

/// Removes and returns what comes before the first `separator`.
constexpr std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), first.size() + 1));
  return first;
}

template <typename Test>
constexpr bool any_listed(std::string_view list, Test test) {
  while (!list.empty()) {
    if (test(take_until(list, ' '))) return true;
  }
  return false;
}

constexpr bool is_listed(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (auto at = list.find(word); at != nowhere; at = list.find(word, at + 1)) {
    const auto end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
      return word.find(' ') == nowhere;
    }
  }
  return false;
}

constexpr bool starts_with_listed(std::string_view text, std::string_view list) {
  return any_listed(list, [text](std::string_view start) { return text.starts_with(start); });
}

constexpr bool has_listed_text(std::string_view text, std::string_view list) {
  return any_listed(list, [text](std::string_view part) { return has_text(text, part); });
}

}  // namespace autogate::policy::shell
