#include "policy/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

#include <boost/json/serialize.hpp>

namespace autogate::policy {
namespace {

constexpr bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

struct CodePoint {
  std::uint32_t value = 0;
  std::size_t bytes = 0;
};

std::optional<CodePoint> first_code_point(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return CodePoint{lead, 1};
  if (lead < 0xC0 || lead > 0xF4) return std::nullopt;
  const std::size_t bytes = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (text.size() < bytes) return std::nullopt;
  std::uint32_t value = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!continues_character(byte)) return std::nullopt;
    value = value << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<std::uint32_t, 3> least{0x80, 0x800, 0x10000};
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < least[bytes - 2] || surrogate || value > 0x10FFFF) return std::nullopt;
  return CodePoint{value, bytes};
}

bool is_unprintable(std::uint32_t point) {
  static constexpr auto ranges = std::to_array<std::pair<std::uint32_t, std::uint32_t>>({
      {0x00, 0x1F},
      {0x7F, 0x9F},
      {0xAD, 0xAD},
      {0x61C, 0x61C},
      {0x180E, 0x180E},
      {0x200B, 0x200F},
      {0x2028, 0x202E},
      {0x2060, 0x206F},
      {0xFEFF, 0xFEFF},
      {0xFFF9, 0xFFFB},
      {0xE0000, 0xE01EF},
  });
  if (point >= 0x20 && point < 0x7F) return false;
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return point >= range.first && point <= range.second; });
}

template <typename... Format>
std::string number_text(auto number, Format... format) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, format...).ptr};
}

std::string spelt_out(std::uint32_t point) {
  if (point == '\n') return "\\n";
  if (point == '\r') return "\\r";
  if (point == '\t') return "\\t";
  return "\\u{" + number_text(point, 16) + "}";
}

std::string printable_but_for(std::string_view kept, std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::optional<CodePoint> point = first_code_point(text);
    const std::size_t bytes = point ? point->bytes : 1;
    if (!point) {
      out += "\\x" + number_text(static_cast<unsigned char>(text.front()), 16);
    } else if (is_unprintable(point->value) && kept.find(text.front()) == std::string_view::npos) {
      out += spelt_out(point->value);
    } else {
      out += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return out;
}

std::string double_text(double number) {
  if (std::isnan(number)) return "null";
  if (std::isinf(number)) return number > 0 ? "1e999" : "-1e999";
  return number_text(number);
}

struct JsonPrinter {
  bool indents = false;
  std::string out;

  void print(const boost::json::value& value, std::size_t depth) {
    if (const auto* object = value.if_object()) {
      print_each('{', *object, '}', depth, [&](const auto& member) {
        out.append(boost::json::serialize(member.key())).append(indents ? ": " : ":");
        print(member.value(), depth + 1);
      });
    } else if (const auto* array = value.if_array()) {
      print_each('[', *array, ']', depth, [&](const auto& element) { print(element, depth + 1); });
    } else {
      out += value.is_double() ? double_text(value.get_double()) : boost::json::serialize(value);
    }
  }

  void print_each(char open, const auto& items, char close, std::size_t depth, auto print_item) {
    out += open;
    for (const auto& item : items) {
      if (&item != items.begin()) out += ',';
      start_line(depth + 1);
      print_item(item);
    }
    if (!items.empty()) start_line(depth);
    out += close;
  }

  void start_line(std::size_t depth) {
    if (indents) out.append("\n").append(2 * depth, ' ');
  }
};

/// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) letter = lower(letter);
  return lowered;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, [](char a, char b) { return lower(a) == lower(b); });
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (end > start) pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

bool matches_wildcard(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  while (true) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return text.ends_with(pattern);
    const std::size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
  }
}

std::string_view cut_utf8(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && continues_character(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

std::string shorten(std::string_view text, std::size_t bytes) {
  return std::string(cut_utf8(text, bytes)) + (text.size() > bytes ? "…" : "");
}

std::string printable(std::string_view text) { return printable_but_for("", text); }

std::string printable_lines(std::string_view text) { return printable_but_for("\n\t", text); }

std::string print_json(const boost::json::value& value) {
  JsonPrinter printer;
  printer.print(value, 0);
  return std::move(printer.out);
}

std::string pretty_json(const boost::json::value& value) {
  JsonPrinter printer{.indents = true};
  printer.print(value, 0);
  return std::move(printer.out);
}

std::optional<std::string> closest(std::string_view word,
                                   const std::vector<std::string_view>& candidates) {
  std::optional<std::string> best;
  std::size_t too_far = std::clamp<std::size_t>(word.size() / 4, 1, 3) + 1;
  const std::string lowered = lower(word);
  for (const std::string_view candidate : candidates) {
    if (word.size() >= candidate.size() + too_far) continue;
    const std::size_t distance = edit_distance(lowered, lower(candidate));
    if (distance >= too_far) continue;
    best = candidate;
    too_far = distance;
  }
  return best;
}

}  // namespace autogate::policy
