#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "mcp/result.hpp"

// JSON that keeps its original bytes, since parsing and printing it again would change numbers.
namespace autogate::mcp {

struct JsonScan;
struct JsonSource;

/// One valid JSON value. Copies and parts share the text.
class Json {
 public:
  /// `null`.
  Json() = default;

  static constexpr std::size_t default_depth = 1024;

  /// Strict. Line breaks between tokens become spaces, so a value always fits on one line.
  [[nodiscard]] static Result<Json> parse(std::string text, std::size_t max_depth = default_depth);
  /// For text that was joined from valid parts.
  [[nodiscard]] static Json trusted(std::string text);
  /// For UTF-8 in which `scan` found no flaw.
  [[nodiscard]] static Json scanned(std::string text, JsonScan scan);
  [[nodiscard]] static Json of(const boost::json::value& value);
  /// Bytes that are not UTF-8 become U+FFFD, here and in `of`.
  [[nodiscard]] static Json string(std::string_view text);
  [[nodiscard]] static Json number(std::int64_t value);
  [[nodiscard]] static Json array(const std::vector<Json>& elements);

  [[nodiscard]] std::string_view text() const { return text_; }
  /// Keeps `text()` alive.
  [[nodiscard]] std::shared_ptr<const std::string> owner() const;

  [[nodiscard]] bool is_null() const { return text_.front() == 'n'; }
  [[nodiscard]] bool is_object() const { return text_.front() == '{'; }
  [[nodiscard]] bool is_array() const { return text_.front() == '['; }
  [[nodiscard]] bool is_string() const { return text_.front() == '"'; }
  [[nodiscard]] bool is_true() const { return text_.front() == 't'; }
  [[nodiscard]] bool is_number() const {
    return text_.front() == '-' || (text_.front() >= '0' && text_.front() <= '9');
  }

  /// A lone surrogate becomes U+FFFD.
  [[nodiscard]] std::optional<std::string> as_string() const;
  /// Empty unless this is a number in plain digits that fits.
  [[nodiscard]] std::optional<std::int64_t> as_integer() const;
  /// The first `at_most` of them. Empty unless this is an array.
  [[nodiscard]] std::vector<Json> elements(std::size_t at_most = SIZE_MAX) const;
  /// A tree to read from, never to forward.
  [[nodiscard]] boost::json::value to_value() const;

  /// A copy that does not keep the rest of its message in memory.
  [[nodiscard]] Json detached() const { return trusted(std::string(text_)); }

 private:
  friend class Object;
  Json(std::shared_ptr<const JsonSource> source, std::string_view text)
      : source_(std::move(source)), text_(text) {}

  std::shared_ptr<const JsonSource> source_;
  std::string_view text_ = "null";
};

/// An object's members, in order. Those that are not changed keep their bytes.
class Object {
 public:
  struct Member {
    std::string key;
    Json value;
  };

  Object() = default;
  /// Empty unless `json` is an object.
  explicit Object(const Json& json);

  /// Of a repeated key, the last.
  [[nodiscard]] const Json* find(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> string_at(std::string_view key) const;
  /// Empty if the member is absent or no object.
  [[nodiscard]] Object object_at(std::string_view key) const;
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] bool empty() const { return members_.empty(); }
  [[nodiscard]] std::optional<std::string> repeated_key() const;

  void set(std::string_view key, Json value);
  /// Removes the member and returns its value.
  std::optional<Json> take(std::string_view key);

  /// About how many bytes `append_to` adds.
  [[nodiscard]] std::size_t size_hint() const;
  void append_to(std::string& out) const;
  [[nodiscard]] Json to_json() const;

 private:
  std::vector<Member> members_;
};

}  // namespace autogate::mcp
