#include "mcp/json_text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace autogate::mcp {
namespace {

// The compiler's portable vectors: SSE2 on x86-64, NEON on ARM.
using Block = unsigned char __attribute__((vector_size(16)));
constexpr std::ptrdiff_t block_size = sizeof(Block);
static_assert(std::endian::native == std::endian::little);

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// The first byte for which `wanted` holds, or `end`. `wanted` takes a byte or a Block.
template <typename Test>
const char* find_byte(const char* at, const char* end, Test wanted) {
  for (; end - at >= block_size; at += block_size) {
    Block block;
    std::memcpy(&block, at, sizeof block);
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(wanted(block));
    if ((low | high) == 0) continue;
    return at + (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
  }
  while (at != end && !wanted(static_cast<unsigned char>(*at))) ++at;
  return at;
}

constexpr auto breaks_plain_run = [](auto c) { return (c == '"') | (c == '\\') | (c < 0x20); };
constexpr auto is_beyond_ascii = [](auto c) { return c >= 0x80; };

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex_digit(char c) {
  return is_decimal_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f');
}

/// Relies on the NUL that ends a std::string: no token accepts it.
class JsonScanner {
 public:
  JsonScanner(std::string& text, std::size_t max_depth)
      : begin_(text.data()), at_(begin_), end_(begin_ + text.size()), max_depth_(max_depth) {}

  JsonScan run() {
    const JsonScan::Flaw flaw = document();
    return {flaw, static_cast<std::size_t>(at_ - begin_)};
  }

 private:
  JsonScan::Flaw document() {
    using Flaw = JsonScan::Flaw;
    while (true) {
      space();
      if (*at_ == '{' || *at_ == '[') {
        if (closers_.size() == max_depth_) return Flaw::too_deep;
        closers_.push_back(*at_++ == '{' ? '}' : ']');
        space();
        if (*at_ != closers_.back()) {
          if (!key_if_in_object()) return Flaw::syntax;
          continue;
        }
      } else if (!scalar()) {
        return Flaw::syntax;
      }
      for (space(); !closers_.empty() && accept(closers_.back()); space()) closers_.pop_back();
      if (closers_.empty()) return at_ == end_ ? Flaw::none : Flaw::syntax;
      if (!accept(',') || !key_if_in_object()) return Flaw::syntax;
    }
  }

  bool key_if_in_object() {
    if (closers_.back() != '}') return true;
    space();
    if (!string()) return false;
    space();
    return accept(':');
  }

  bool scalar() {
    switch (*at_) {
      case '"':
        return string();
      case 't':
        return word("true");
      case 'f':
        return word("false");
      case 'n':
        return word("null");
      default:
        return number();
    }
  }

  bool string() {
    if (!accept('"')) return false;
    while (true) {
      at_ += find_byte(at_, end_, breaks_plain_run) - at_;
      if (accept('"')) return true;
      if (!accept('\\') || !escape()) return false;
    }
  }

  bool escape() {
    if (accept('u')) {
      for (int digit = 0; digit < 4; ++digit, ++at_) {
        if (!is_hex_digit(*at_)) return false;
      }
      return true;
    }
    return accept('n') || accept('"') || accept('\\') || accept('t') || accept('r') ||
           accept('/') || accept('b') || accept('f');
  }

  bool number() {
    accept('-');
    if (!accept('0') && !digits()) return false;
    if (accept('.') && !digits()) return false;
    if (!accept('e') && !accept('E')) return true;
    if (!accept('+')) accept('-');
    return digits();
  }

  bool digits() {
    const char* first = at_;
    while (is_decimal_digit(*at_)) ++at_;
    return at_ != first;
  }

  bool word(std::string_view letters) {
    return std::ranges::all_of(letters, [this](char letter) { return accept(letter); });
  }

  bool accept(char c) {
    if (*at_ != c) return false;
    ++at_;
    return true;
  }

  void space() {
    for (; *at_ <= ' '; ++at_) {
      if (*at_ == '\n' || *at_ == '\r') *at_ = ' ';
      if (*at_ != ' ' && *at_ != '\t') return;
    }
  }

  char* begin_;
  char* at_;
  const char* end_;
  std::size_t max_depth_;
  std::string closers_;
};

std::size_t past_json_string(std::string_view text, std::size_t opening) {
  for (std::size_t quote = text.find('"', opening + 1);; quote = text.find('"', quote + 1)) {
    std::size_t backslashes = 0;
    while (text[quote - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 0) return quote + 1;
  }
}

/// Of the character beyond ASCII that starts `text`; 0 if it is ill-formed.
std::size_t utf8_sequence_length(std::string_view text) {
  const auto byte = [text](std::size_t index) { return static_cast<unsigned char>(text[index]); };
  const unsigned lead = byte(0);
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  for (std::size_t index = 1; index < length; ++index) {
    if ((byte(index) & 0xC0U) != 0x80) return 0;
  }
  const bool overlong = (lead == 0xE0 && byte(1) < 0xA0) || (lead == 0xF0 && byte(1) < 0x90);
  const bool no_character = (lead == 0xED && byte(1) > 0x9F) || (lead == 0xF4 && byte(1) > 0x8F);
  return overlong || no_character ? 0 : length;
}

std::size_t utf8_prefix_length(std::string_view text) {
  const char* end = text.data() + text.size();
  const char* at = text.data();
  while (at != end) {
    if (!is_beyond_ascii(static_cast<unsigned char>(*at))) {
      at = find_byte(at, end, is_beyond_ascii);
      continue;
    }
    const std::size_t length = utf8_sequence_length({at, end});
    if (length == 0) break;
    at += length;
  }
  return static_cast<std::size_t>(at - text.data());
}

void append_code_point(std::string& out, unsigned code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const unsigned trailing = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  out += static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)));
  for (unsigned left = trailing; left-- > 0;) {
    out += static_cast<char>(0x80U | ((code >> (6 * left)) & 0x3FU));
  }
}

constexpr std::size_t unit_escape_length = 6;

unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.starts_with("\\u")) std::from_chars(&text[2], &text[2] + 4, unit, 16);
  return unit;
}

/// Decodes the escape that starts `text`, and returns its length.
std::size_t append_unescaped(std::string& out, std::string_view text, LoneSurrogates lone) {
  if (text[1] != 'u') {
    const std::size_t control = std::string_view("bfnrt").find(text[1]);
    out += control == std::string_view::npos ? text[1] : "\b\f\n\r\t"[control];
    return 2;
  }
  const unsigned unit = escaped_unit(text);
  const unsigned next = escaped_unit(text.substr(unit_escape_length));
  if ((unit & 0xFC00U) == 0xD800 && (next & 0xFC00U) == 0xDC00) {
    append_code_point(out, 0x10000 + ((unit & 0x3FFU) << 10U) + (next & 0x3FFU));
    return 2 * unit_escape_length;
  }
  const bool replaced = (unit & 0xF800U) == 0xD800 && lone == LoneSurrogates::replace;
  append_code_point(out, replaced ? 0xFFFD : unit);
  return unit_escape_length;
}

void append_unit_escape(std::string& out, unsigned unit) {
  out += "\\u";
  for (const unsigned shift : {12U, 8U, 4U, 0U}) out += "0123456789abcdef"[(unit >> shift) & 0xFU];
}

/// Writes the special or non-ASCII character that starts `text`, and returns its length.
std::size_t append_special(std::string& out, std::string_view text) {
  const auto byte = [text](std::size_t index) { return static_cast<unsigned char>(text[index]); };
  if (const std::size_t known = std::string_view("\"\\\b\f\n\r\t").find(text[0]);
      known != std::string_view::npos) {
    out += {'\\', "\"\\bfnrt"[known]};
  } else if (byte(0) < 0x20) {
    append_unit_escape(out, byte(0));
  } else if (const std::size_t length = utf8_sequence_length(text); length != 0) {
    out += text.substr(0, length);
    return length;
  } else if (text.size() >= 3 && byte(0) == 0xED && (byte(1) & 0xE0U) == 0xA0 &&
             (byte(2) & 0xC0U) == 0x80) {
    append_unit_escape(out, 0xD000U | ((byte(1) & 0x3FU) << 6U) | (byte(2) & 0x3FU));
    return 3;
  } else {
    out += replacement_character;
  }
  return 1;
}

}  // namespace

JsonScan scan_json(std::string& text, std::size_t max_depth) {
  return JsonScanner(text, max_depth).run();
}

std::size_t json_value_length(std::string_view text) {
  if (text[0] == '"') return past_json_string(text, 0);
  if (text[0] != '{' && text[0] != '[') return std::min(text.find_first_of(",]} \t"), text.size());
  std::size_t depth = 0;
  for (std::size_t at = 0;;) {
    const char c = text[at];
    at = c == '"' ? past_json_string(text, at) : at + 1;
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return at;
  }
}

bool is_utf8(std::string_view text) { return utf8_prefix_length(text) == text.size(); }

std::string repair_utf8(std::string text) {
  if (is_utf8(text)) return text;
  std::string repaired;
  for (std::string_view rest = text;;) {
    const std::size_t sound = utf8_prefix_length(rest);
    repaired += rest.substr(0, sound);
    if (sound == rest.size()) return repaired;
    repaired += replacement_character;
    rest.remove_prefix(sound + 1);
  }
}

std::string unquote(std::string_view quoted, LoneSurrogates lone) {
  std::string_view rest = quoted.substr(1, quoted.size() - 2);
  std::string text;
  text.reserve(rest.size());
  for (std::size_t escape = 0; (escape = rest.find('\\')) != std::string_view::npos;) {
    text += rest.substr(0, escape);
    rest.remove_prefix(escape + append_unescaped(text, rest.substr(escape), lone));
  }
  text += rest;
  return text;
}

void append_quoted(std::string& out, std::string_view text) {
  const auto is_special = [](auto c) { return breaks_plain_run(c) | is_beyond_ascii(c); };
  const char* end = text.data() + text.size();
  out += '"';
  for (const char* at = text.data(); at != end;) {
    const char* special = find_byte(at, end, is_special);
    out.append(at, special);
    at = special == end ? end : special + append_special(out, {special, end});
  }
  out += '"';
}

}  // namespace autogate::mcp
