#include "gateway/store/json_lines.hpp"

#include <algorithm>

#include "mcp/json_text.hpp"

namespace autogate::store {
namespace {

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

void append_escape(std::string& out, unsigned code) {
  out += "\\u";
  for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[code >> shift & 0xFU];
}

/// Appends the start of `json`, which is UTF-8, and returns how many bytes that was.
std::size_t append_next(std::string& out, std::string_view json) {
  const auto byte = [json](std::size_t at) { return static_cast<unsigned char>(json[at]); };
  if (byte(0) == 0xC2 && byte(1) < 0xA0) {
    append_escape(out, byte(1));
    return 2;
  }
  if (byte(0) == 0xE2 && byte(1) == 0x80 && (byte(2) == 0xA8 || byte(2) == 0xA9)) {
    append_escape(out, 0x2028 + byte(2) - 0xA8);
    return 3;
  }
  if (byte(0) == 0x7F) {
    append_escape(out, byte(0));
  } else {
    out += byte(0) < ' ' ? ' ' : json[0];  // In JSON, controls stand only between tokens.
  }
  return 1;
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  if (is_printable_ascii(text)) return mcp::append_quoted(out, text);
  std::string quoted;
  mcp::append_quoted(quoted, mcp::repair_utf8(std::string(text)));
  append_json_value(out, quoted);
}

void append_json_value(std::string& out, std::string_view json) {
  if (is_printable_ascii(json)) {
    out += json;
    return;
  }
  const std::string repaired = mcp::repair_utf8(std::string(json));
  for (json = repaired; !json.empty();) json.remove_prefix(append_next(out, json));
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
