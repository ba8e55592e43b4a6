#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace autogate::policy::secrets {

struct Secret {
  std::string_view text;  ///< A part of the text that was searched.
  std::string_view type;
};

/// In order, without overlap, in one pass. What is found is hidden from the classifier, so a find
/// never holds a space or a shell operator; only the lines of a private key are taken together.
[[nodiscard]] std::vector<Secret> find_all(std::string_view text);

enum Class : unsigned {
  small = 1U,
  capital = 2U,
  digit = 4U,
  joiner = 8U,        ///< `_` and `-`.
  base64_sign = 16U,  ///< `+`, `/` and `=`.
  dot = 32U,
  inert = 64U,  ///< Any other character that starts no command or statement and ends none.
  blank = 128U,
  alphanumeric = small | capital | digit,
  in_word = alphanumeric | joiner,
  in_base64 = alphanumeric | base64_sign,
  in_value = in_word | base64_sign | dot | inert,
};

inline constexpr auto classes = [] {
  std::array<unsigned char, 256> table{};
  const auto mark = [&table](std::string_view members, Class with) {
    for (const char member : members) table.at(static_cast<unsigned char>(member)) = with;
  };
  mark("abcdefghijklmnopqrstuvwxyz", small);
  mark("ABCDEFGHIJKLMNOPQRSTUVWXYZ", capital);
  mark("0123456789", digit);
  mark("_-", joiner);
  mark("+/=", base64_sign);
  mark(".", dot);
  mark("!#$%*:?@^~", inert);
  mark(" \t", blank);
  return table;
}();

[[nodiscard]] constexpr bool is(char letter, unsigned wanted) {
  return (classes[static_cast<unsigned char>(letter)] & wanted) != 0;
}

[[nodiscard]] constexpr bool starts_with_one_of(std::string_view text, std::string_view letters) {
  return !text.empty() && letters.find(text.front()) != std::string_view::npos;
}

/// The longest start of `text` that has only characters of the `wanted` classes.
[[nodiscard]] constexpr std::string_view run_of(std::string_view text, unsigned wanted) {
  std::size_t length = 0;
  while (length < text.size() && is(text[length], wanted)) ++length;
  return {text.data(), length};
}

/// Every class that occurs in `text`.
[[nodiscard]] constexpr unsigned classes_in(std::string_view text) {
  unsigned found = 0;
  for (const char letter : text) found |= classes[static_cast<unsigned char>(letter)];
  return found;
}

}  // namespace autogate::policy::secrets
