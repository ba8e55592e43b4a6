#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "mcp/result.hpp"

// JSON that keeps its original bytes, since parsing and printing it again would change numbers.
namespace autogate::mcp {

/// One valid JSON value. Copies and parts share the text.
class Json {
 public:
  /// `null`.
  Json() = default;

  [[nodiscard]] static Result<Json> parse(std::string text);
  [[nodiscard]] static Json of(const boost::json::value& value);
  [[nodiscard]] static Json array(const std::vector<Json>& elements);

  [[nodiscard]] std::string_view text() const { return text_; }
  /// Keeps `text()` alive.
  [[nodiscard]] const std::shared_ptr<const std::string>& owner() const { return owner_; }

  [[nodiscard]] bool is_null() const { return text_.front() == 'n'; }
  [[nodiscard]] bool is_object() const { return text_.front() == '{'; }
  [[nodiscard]] bool is_array() const { return text_.front() == '['; }

  [[nodiscard]] std::optional<std::string> as_string() const;
  /// Empty unless this is an array.
  [[nodiscard]] std::vector<Json> elements() const;
  /// A tree to read from, never to forward.
  [[nodiscard]] boost::json::value to_value() const;

 private:
  std::shared_ptr<const std::string> owner_;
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

  [[nodiscard]] const Json* find(std::string_view key) const;
  [[nodiscard]] std::optional<std::string> string_at(std::string_view key) const;
  /// Empty if the member is absent or no object.
  [[nodiscard]] Object object_at(std::string_view key) const;
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] bool empty() const { return members_.empty(); }

  void set(std::string_view key, Json value);
  /// Removes the member and returns its value.
  std::optional<Json> take(std::string_view key);

  void append_to(std::string& out) const;
  [[nodiscard]] Json to_json() const;

 private:
  std::vector<Member> members_;
};

}  // namespace autogate::mcp
