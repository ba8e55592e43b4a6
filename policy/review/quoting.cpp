#include "policy/review/quoting.hpp"

#include <algorithm>

#include "policy/text.hpp"

namespace autogate::policy {
namespace {

constexpr bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

constexpr bool needs_no_escape(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/// How a character that is not plain ASCII is written. `spelling` is room for the result.
std::string_view encoded(std::string_view character, Controls controls, std::string& spelling) {
  switch (character.front()) {
    case '"':
      return "\\\"";
    case '\\':
      return "\\\\";
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      break;
  }
  const bool is_control = static_cast<unsigned char>(character.front()) < 0x80 ||
                          character == "\u0085" || character == "\u2028" || character == "\u2029";
  if (is_control && controls == Controls::blanked) return " ";
  const std::string shown = printable(character);
  if (shown == character) return character;
  spelling.clear();
  for (const char letter : shown) spelling.append(letter == '\\' ? 2 : 1, letter);
  return spelling;
}

}  // namespace

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string_view first_characters(std::string_view text, std::size_t count) {
  if (text.size() <= count) return text;
  const auto is_past = [&count](char byte) { return starts_character(byte) && count-- == 0; };
  return {text.begin(), std::ranges::find_if(text, is_past)};
}

std::string cut_marker(std::size_t count, std::string_view what) {
  return "[truncated " + std::to_string(count) + ' ' + std::string(what) + ']';
}

Quoted append_quoted(std::string& out, std::string_view text, std::size_t limit,
                     Controls controls) {
  out += '"';
  std::size_t used = 0;
  std::string spelling;
  while (!text.empty() && used < limit) {
    const std::string_view room = text.substr(0, limit - used);
    const auto is_plain = [](char byte) { return needs_no_escape(byte); };
    const std::string_view plain(room.begin(), std::ranges::find_if_not(room, is_plain));
    out += plain;
    used += plain.size();
    text.remove_prefix(plain.size());
    if (plain.size() == room.size()) break;

    const auto first = static_cast<unsigned char>(text.front());
    std::size_t bytes = 1;
    const std::size_t most = first < 0xC0 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    while (bytes < std::min(most, text.size()) && !starts_character(text[bytes])) ++bytes;
    const std::string_view written = encoded(text.substr(0, bytes), controls, spelling);
    const std::size_t width = written.front() == '\\' ? written.size() : 1;
    if (width > limit - used) break;
    out += written;
    used += width;
    text.remove_prefix(bytes);
  }
  if (!text.empty()) {
    const std::string marker = cut_marker(count_characters(text));
    out += marker;
    used += marker.size();
  }
  out += '"';
  return {used + 2, !text.empty()};
}

}  // namespace autogate::policy
