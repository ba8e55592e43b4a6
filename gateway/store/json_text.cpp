#include "gateway/store/json_text.hpp"

#include <algorithm>
#include <array>

namespace autogate::store {
namespace {

using ByteSet = std::array<bool, 256>;

constexpr ByteSet printable_except(std::string_view excluded) {
  ByteSet set{};
  for (char byte = ' '; byte <= '~'; ++byte) set[static_cast<unsigned char>(byte)] = true;
  for (const char byte : excluded) set[static_cast<unsigned char>(byte)] = false;
  return set;
}

constexpr ByteSet plain_in_string = printable_except("\"\\");
constexpr ByteSet plain_in_value = printable_except("");

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
};

constexpr Character not_utf8{.code = 0xFFFD, .bytes = 1};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {.code = lead};
  const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return not_utf8;
  char32_t code = lead & (0x7FU >> bytes);
  for (const char next : text.substr(1, bytes - 1)) {
    if ((static_cast<unsigned char>(next) & 0xC0U) != 0x80) return not_utf8;
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3FU);
  }
  const bool overlong = code < (bytes == 4 ? 0x10000U : bytes == 3 ? 0x800U : 0x80U);
  if (overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return not_utf8;
  return {.code = code, .bytes = bytes};
}

void append_escape(std::string& out, char32_t code) {
  constexpr std::string_view special = "\"\\\n\r\t";
  constexpr std::string_view letters = "\"\\nrt";
  out += '\\';
  const std::size_t found = code < 0x80 ? special.find(static_cast<char>(code)) : special.npos;
  if (found != special.npos) {
    out += letters[found];
    return;
  }
  out += 'u';
  for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[code >> shift & 0xFU];
}

void append_cleaned(std::string& out, std::string_view text, const ByteSet& plain) {
  while (true) {
    const auto* const special = std::ranges::find_if_not(
        text, [&plain](char byte) { return plain[static_cast<unsigned char>(byte)]; });
    const auto run = static_cast<std::size_t>(special - text.begin());
    out += text.substr(0, run);
    text.remove_prefix(run);
    if (text.empty()) return;

    const auto [code, bytes] = first_character(text);
    if (code < ' ' && &plain == &plain_in_value) {
      out += ' ';  // In JSON these stand only between tokens.
    } else if (code < 0xA0 || code == 0x2028 || code == 0x2029 || code == not_utf8.code) {
      append_escape(out, code);
    } else {
      out += text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  append_cleaned(out, text, plain_in_string);
  out += '"';
}

void append_json_value(std::string& out, std::string_view json) {
  append_cleaned(out, json, plain_in_value);
}

void ObjectWriter::texts(std::string_view key, const std::vector<std::string>& values) {
  append_json_array(member(key), values,
                    [this](const std::string& value) { append_json_string(out_, value); });
}

void ObjectWriter::time(std::string_view key, Time value) {
  append_iso_time(member(key) += '"', value);
  out_ += '"';
}

}  // namespace autogate::store
