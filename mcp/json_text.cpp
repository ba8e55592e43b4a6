#include "mcp/json_text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>

#include "mcp/byte_blocks.hpp"

namespace autogate::mcp {
namespace {

constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

constexpr std::size_t stride = 64;
constexpr auto is_quote = [](auto c) { return c == '"'; };
constexpr auto is_backslash = [](auto c) { return c == '\\'; };
constexpr auto is_control = [](auto c) { return (c & 0xE0) == 0; };
constexpr auto is_bracket = [](auto c) { return ((c | 0x20) == '{') | ((c | 0x20) == '}'); };
constexpr auto is_beyond_ascii = [](auto c) { return c >= 0x80; };
constexpr auto breaks_plain_run = [](auto c) {
  return (c == '"') | (c == '\\') | ((c & 0xE0) == 0);
};

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool is_hex_digit(char c) {
  // A table, since branching on digits and letters is mispredicted half the time.
  static constexpr auto table = [] {
    std::array<bool, 256> digits{};
    for (const unsigned char digit : std::string_view("0123456789abcdefABCDEF"))
      digits[digit] = true;
    return digits;
  }();
  return table[static_cast<unsigned char>(c)];
}

/// Of 64 bytes, those that follow an odd number of backslashes and are none themselves. `carried`
/// says whether the first is escaped, and is left saying so of the byte after the last.
std::uint64_t escaped_bytes(std::uint64_t backslashes, bool& carried) {
  constexpr std::uint64_t even = 0x5555555555555555U;
  const std::uint64_t first = carried ? 1 : 0;
  const std::uint64_t runs = backslashes & ~first;
  const std::uint64_t starts = runs & ~(runs << 1U);
  // Adding a run's lowest bit sets the bit after it. An odd run ends on the other parity.
  const std::uint64_t after_even = runs + (starts & even);
  const std::uint64_t after_odd = runs + (starts & ~even);
  carried = after_odd < runs;
  return ((after_even & ~even) | (after_odd & even) | first) & ~backslashes;
}

/// The bits from each odd-numbered set bit up to, but without, the next.
std::uint64_t between_pairs(std::uint64_t bits) {
  bits ^= bits << 1U;
  bits ^= bits << 2U;
  bits ^= bits << 4U;
  bits ^= bits << 8U;
  bits ^= bits << 16U;
  return bits ^ bits << 32U;
}

/// Relies on the NUL that ends a std::string: no token accepts it.
class JsonScanner {
 public:
  JsonScanner(std::string& text, std::vector<LongValue>& long_values)
      : begin_(text.data()), at_(begin_), end_(at_ + text.size()), long_values_(long_values) {}

  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(at_ - begin_); }

  JsonScan::Flaw document(std::size_t max_depth) {
    using Flaw = JsonScan::Flaw;
    std::string outer_closers;
    std::array<Opened, noted_levels> opened{};
    char closer = '\0';  // Of the innermost container.
    while (true) {
      space();
      if (*at_ == '{' || *at_ == '[') {
        if (outer_closers.size() == max_depth) return Flaw::too_deep;
        if (outer_closers.size() < noted_levels) opened[outer_closers.size()] = {offset()};
        outer_closers.push_back(closer);
        closer = *at_++ == '{' ? '}' : ']';
        space();
        if (*at_ != closer) {
          if (closer == '}' && !key()) return Flaw::syntax;
          continue;
        }
      } else if (!scalar()) {
        return Flaw::syntax;
      }
      for (space(); closer != '\0' && accept(closer); space()) {
        closer = outer_closers.back();
        outer_closers.pop_back();
        if (outer_closers.size() < noted_levels) note_if_long(opened[outer_closers.size()].offset);
      }
      if (closer == '\0') return at_ == end_ ? Flaw::none : Flaw::syntax;
      if (!accept(',')) return Flaw::syntax;
      if (closer != '}') continue;
      if (!key()) return Flaw::syntax;
      const std::size_t level = outer_closers.size() - 1;
      if (level < noted_levels && ++opened[level].members > JsonScan::most_members) {
        return Flaw::too_wide;
      }
    }
  }

 private:
  struct Opened {
    std::size_t offset = 0;
    std::size_t members = 1;
  };

  /// A message, its result, the content, a block.
  static constexpr std::size_t noted_levels = 4;

  void note_if_long(std::size_t opening) {
    constexpr std::size_t shortest = 4096;
    if (offset() - opening >= shortest) long_values_.push_back({opening, offset() - opening});
  }

  bool key() {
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
      at_ += blocks::find(at_, end_, breaks_plain_run) - at_;
      if (accept('"')) return true;
      if (*at_ != '\\') return false;
      if (at_[1] != 'u') at_ += harmless_length(at_, end_);
      if (accept('\\') && !escape()) return false;
    }
  }

  /// How much of a string, from a backslash on, surely has neither its end nor a flaw. Source
  /// code and JSON within JSON have an escape every few bytes, too many to take one by one.
  [[gnu::noinline]] static std::size_t harmless_length(const char* from, const char* end) {
    constexpr auto is_usual = [](auto c) {
      return (c == '"') | (c == 'n') | (c == 't') | (c == 'r');
    };
    const char* at = from;
    bool carried = false;
    for (; static_cast<std::size_t>(end - at) >= stride; at += stride) {
      const std::uint64_t escaped = escaped_bytes(blocks::bits_of_64(at, is_backslash), carried);
      const std::uint64_t doubtful = (blocks::bits_of_64(at, is_quote) & ~escaped) |
                                     (escaped & ~blocks::bits_of_64(at, is_usual)) |
                                     blocks::bits_of_64(at, is_control);
      if (doubtful == 0) continue;
      const int offset = std::countr_zero(doubtful);
      carried = ((escaped >> offset) & 1U) != 0;
      at += offset;
      break;
    }
    return static_cast<std::size_t>(at - from) - (carried ? 1 : 0);
  }

  bool escape() {
    if (!accept('u')) {
      return accept('n') || accept('"') || accept('\\') || accept('t') || accept('r') ||
             accept('/') || accept('b') || accept('f');
    }
    // Some encoders write every character beyond ASCII so, and then they come in runs.
    do {
      for (int digit = 0; digit < 4; ++digit, ++at_) {
        if (!is_hex_digit(*at_)) return false;
      }
    } while (at_[0] == '\\' && at_[1] == 'u' && word("\\u"));
    return true;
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
    if (!std::string_view(at_, end_).starts_with(letters)) return false;
    at_ += letters.size();
    return true;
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
  std::vector<LongValue>& long_values_;
};

/// Whether one of the sixteen bytes from `at` cannot follow the three before it.
bool breaks_utf8(const char* at) {
  const blocks::Block byte = blocks::load(at);
  const blocks::Block third_back = blocks::load(at - 3);
  if (blocks::bits(byte | third_back) == 0) return false;
  const blocks::Block last = blocks::load(at - 1);
  const auto must_continue = (last >= 0xC0) | (blocks::load(at - 2) >= 0xE0) | (third_back >= 0xF0);
  const auto overlong =
      ((byte & 0xFE) == 0xC0) | ((last == 0xE0) & (byte < 0xA0)) | ((last == 0xF0) & (byte < 0x90));
  const auto no_character =
      (byte > 0xF4) | ((last == 0xED) & (byte > 0x9F)) | ((last == 0xF4) & (byte > 0x8F));
  return blocks::bits((must_continue ^ ((byte & 0xC0) == 0x80)) | overlong | no_character) != 0;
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
      at = blocks::find(at, end, is_beyond_ascii);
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

// Flattened, so that the scanner's position stays in a register.
[[gnu::flatten]] JsonScan scan_json(std::string& text, std::size_t max_depth) {
  JsonScan scan;
  JsonScanner scanner(text, scan.long_values);
  scan.flaw = scanner.document(max_depth);
  scan.offset = scanner.offset();
  std::ranges::sort(scan.long_values, {}, &LongValue::offset);
  return scan;
}

std::string describe(const JsonScan& scan, std::size_t max_depth) {
  if (scan.flaw == JsonScan::Flaw::too_deep) {
    return "nesting exceeds the depth limit of " + std::to_string(max_depth) + " levels";
  }
  if (scan.flaw == JsonScan::Flaw::too_wide) {
    return "an object exceeds the limit of " + std::to_string(JsonScan::most_members) + " members";
  }
  return "invalid JSON at byte " + std::to_string(scan.offset);
}

std::size_t ValueEnd::find_in(std::string_view piece) {
  constexpr std::size_t leap_interval = 16 * stride;
  for (std::size_t done = 0; done < piece.size(); done += stride) {
    if (in_string_ && !escaped_ && done % leap_interval == 0) {
      // A long string may have no quote to look at for megabytes.
      const std::size_t next = std::min(piece.find('"', done), piece.size() - 1) / stride * stride;
      for (std::size_t at = next; at > done && piece[at - 1] == '\\'; --at) escaped_ = !escaped_;
      done = next;
    }
    const std::size_t length = find_in_stride(piece.substr(done, stride));
    if (length != std::string_view::npos) return done + length;
  }
  return std::string_view::npos;
}

std::size_t ValueEnd::find_in_stride(std::string_view bytes) {
  std::array<char, stride> padded;
  const char* at = bytes.data();
  if (bytes.size() < stride) {
    padded.fill(' ');
    bytes.copy(padded.data(), bytes.size());
    at = padded.data();
  }
  const std::uint64_t escaped = escaped_bytes(blocks::bits_of_64(at, is_backslash), escaped_);
  if (bytes.size() < stride) escaped_ = ((escaped >> bytes.size()) & 1U) != 0;
  const std::uint64_t quotes = blocks::bits_of_64(at, is_quote) & ~escaped;
  const std::uint64_t quoted = between_pairs(quotes) ^ (in_string_ ? ~std::uint64_t{0} : 0);
  const bool is_string = depth_ == 0 && (in_string_ || at[0] == '"');
  in_string_ = (quoted >> (stride - 1)) != 0;

  if (is_string) {
    const std::uint64_t closing = quotes & ~quoted;
    return closing == 0 ? std::string_view::npos : std::countr_zero(closing) + 1;
  }
  for (auto left = blocks::bits_of_64(at, is_bracket) & ~quoted; left != 0; left &= left - 1) {
    const int offset = std::countr_zero(left);
    depth_ += (at[offset] | 0x20) == '{' ? 1 : -1;
    if (depth_ == 0) return offset + 1;
  }
  return std::string_view::npos;
}

std::size_t json_value_length(std::string_view text) {
  const char* end = text.data() + text.size();
  if (text[0] == '"') {
    const char* stop =
        blocks::find(&text[1], text.data() + std::min(text.size(), stride), breaks_plain_run);
    if (stop != end && *stop == '"') return static_cast<std::size_t>(stop + 1 - text.data());
  } else if (text[0] != '{' && text[0] != '[') {
    const auto ends_it = [](auto c) { return (c == ',') | ((c | 0x20) == '}') | (c <= ' '); };
    return static_cast<std::size_t>(blocks::find(text.data(), end, ends_it) - text.data());
  }
  return std::min(ValueEnd().find_in(text), text.size());
}

bool is_utf8(std::string_view text) {
  static constexpr std::size_t behind = 3;
  // At both ends, in a copy with NULs around it.
  const auto breaks_at_edge = [text](std::size_t at) {
    std::array<char, behind + blocks::size> padded{};
    const std::size_t before = std::min(at, behind);
    text.copy(&padded[behind - before], before + blocks::size, at - before);
    return breaks_utf8(&padded[behind]);
  };
  if (breaks_at_edge(0)) return false;
  std::size_t at = blocks::size;
  for (; at + blocks::size <= text.size(); at += blocks::size) {
    if (breaks_utf8(&text[at])) return false;
  }
  return at > text.size() || !breaks_at_edge(at);
}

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
    const char* special = blocks::find(at, end, is_special);
    out.append(at, special);
    at = special == end ? end : special + append_special(out, {special, end});
  }
  out += '"';
}

}  // namespace autogate::mcp
