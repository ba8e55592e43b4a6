#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gateway/store/times.hpp"

// JSON for lines that people read with `tail` and programs split at line breaks. Whatever the
// input, the output is valid UTF-8 with no control character and no Unicode line break.
namespace autogate::store {

/// Appends `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string& out, std::string_view text);

/// Appends what is JSON already, keeping its numbers as they are written.
void append_json_value(std::string& out, std::string_view json);

/// Appends one object, member by member. Keys need no escapes.
class ObjectWriter {
 public:
  explicit ObjectWriter(std::string& out) : out_(out) {}

  /// Starts a member, and returns the text to which its value is to be appended.
  std::string& member(std::string_view key) {
    out_ += std::exchange(before_, ',');
    out_ += '"';
    out_ += key;
    return out_ += "\":";
  }

  void text(std::string_view key, std::string_view value) {
    append_json_string(member(key), value);
  }
  void text_if_any(std::string_view key, std::string_view value) {
    if (!value.empty()) text(key, value);
  }
  void texts(std::string_view key, const std::vector<std::string>& values);
  void number(std::string_view key, std::int64_t value) { member(key) += std::to_string(value); }
  void flag(std::string_view key, bool value) { member(key) += value ? "true" : "false"; }
  void time(std::string_view key, Time value);
  /// An empty `value` is `{}`.
  void json(std::string_view key, std::string_view value) {
    append_json_value(member(key), value.empty() ? "{}" : value);
  }
  void close() { out_ += before_ == '{' ? "{}" : "}"; }

 private:
  std::string& out_;
  char before_ = '{';
};

/// Appends an array; `append(element)` appends each element's JSON to `out`.
template <typename Elements, typename Append>
void append_json_array(std::string& out, const Elements& elements, Append append) {
  out += '[';
  bool first = true;
  for (const auto& element : elements) {
    if (!std::exchange(first, false)) out += ',';
    append(element);
  }
  out += ']';
}

}  // namespace autogate::store
