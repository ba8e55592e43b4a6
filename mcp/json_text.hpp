#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// JSON at the level of bytes: checking, skipping, quoting and unquoting.
namespace autogate::mcp {

/// Where a long array or object near the top of a text lies. Taking a message apart leaps over it.
struct LongValue {
  std::size_t offset = 0;
  std::size_t length = 0;
};

struct JsonScan {
  enum class Flaw { none, syntax, too_deep, too_wide };

  /// In an object near the top. Taken apart, a member needs ten times its shortest text.
  static constexpr std::size_t most_members = 1'000'000;

  Flaw flaw = Flaw::none;
  std::size_t offset = 0;              ///< Of the flaw.
  std::vector<LongValue> long_values;  ///< By offset.
};

/// Checks the grammar of RFC 8259, without recursion and without limits on numbers or escapes.
/// Turns line breaks between tokens into spaces. The encoding is `is_utf8`'s job.
[[nodiscard]] JsonScan scan_json(std::string& text, std::size_t max_depth);

/// The flaw in words.
[[nodiscard]] std::string describe(const JsonScan& scan, std::size_t max_depth);

/// Finds the end of one string, array or object, whose text may come in pieces. It follows only
/// quotes and brackets, and validates nothing.
class ValueEnd {
 public:
  /// How many bytes of `piece` are still the value's; `npos` if it goes on in the next.
  [[nodiscard]] std::size_t find_in(std::string_view piece);

 private:
  std::size_t find_in_stride(std::string_view bytes);

  std::ptrdiff_t depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

/// The length of the value that starts `text`, which must have passed `scan_json`.
[[nodiscard]] std::size_t json_value_length(std::string_view text);

[[nodiscard]] bool is_utf8(std::string_view text);
/// Replaces each byte that is not part of a character with U+FFFD.
[[nodiscard]] std::string repair_utf8(std::string text);

enum class LoneSurrogates {
  replace,  ///< With U+FFFD.
  keep,     ///< As three bytes, which `append_quoted` turns back into the escape.
};

/// `quoted` is a valid JSON string, with its quotes.
[[nodiscard]] std::string unquote(std::string_view quoted, LoneSurrogates lone);
void append_quoted(std::string& out, std::string_view text);

}  // namespace autogate::mcp
