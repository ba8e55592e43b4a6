#include "gateway/store/json_text.hpp"

#include <algorithm>
#include <array>

#include "mcp/json_text.hpp"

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

void append_escape(std::string& out, unsigned code) {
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

/// Appends what starts `text` and is not plain, and returns its length. `text` is UTF-8.
std::size_t append_unusual(std::string& out, std::string_view text, bool in_string) {
  const auto byte = [text](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  if (byte(0) == 0xC2 && byte(1) < 0xA0) {
    append_escape(out, byte(1));
    return 2;
  }
  if (text.starts_with("\u2028") || text.starts_with("\u2029")) {
    append_escape(out, byte(2) == 0xA8 ? 0x2028 : 0x2029);
    return 3;
  }
  if (byte(0) >= 0x80) {
    out += text[0];
  } else if (byte(0) < ' ' && !in_string) {
    out += ' ';  // In JSON these stand only between tokens.
  } else {
    append_escape(out, byte(0));
  }
  return 1;
}

/// Moves the plain start of `text` to `out`.
void append_plain(std::string& out, std::string_view& text, const ByteSet& plain) {
  const auto* const end = std::ranges::find_if_not(
      text, [&plain](char byte) { return plain[static_cast<unsigned char>(byte)]; });
  const auto length = static_cast<std::size_t>(end - text.begin());
  out += text.substr(0, length);
  text.remove_prefix(length);
}

void append_cleaned(std::string& out, std::string_view text, bool in_string) {
  const ByteSet& plain = in_string ? plain_in_string : plain_in_value;
  append_plain(out, text, plain);
  std::string repaired;
  if (!text.empty() && !mcp::is_utf8(text)) text = repaired = mcp::repair_utf8(std::string(text));
  while (!text.empty()) {
    text.remove_prefix(append_unusual(out, text, in_string));
    append_plain(out, text, plain);
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  append_cleaned(out, text, true);
  out += '"';
}

void append_json_value(std::string& out, std::string_view json) {
  append_cleaned(out, json, false);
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
