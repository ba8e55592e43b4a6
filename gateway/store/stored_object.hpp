#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>
#include <boost/json/parse.hpp>

#include "gateway/store/records.hpp"

namespace autogate::store {

/// A record that holds a JSON object. A member that is missing reads as empty, so that a later
/// release can add members within the same format.
class StoredObject {
 public:
  /// Throws Unavailable.
  explicit StoredObject(std::string_view text) {
    boost::json::error_code error;
    boost::json::value value = boost::json::parse(text, error);
    if (!value.is_object()) throw Unavailable("a record in the store is damaged");
    members_ = std::move(value.get_object());
  }

  [[nodiscard]] std::string text(std::string_view key) const { return text_of(at(key)); }
  [[nodiscard]] bool flag(std::string_view key) const { return at(key) == true; }

  [[nodiscard]] std::int64_t number(std::string_view key) const {
    return at(key).is_int64() ? at(key).get_int64() : 0;
  }

  [[nodiscard]] std::vector<std::string> texts(std::string_view key) const {
    std::vector<std::string> all;
    if (const boost::json::array* elements = at(key).if_array()) {
      for (const boost::json::value& element : *elements) all.push_back(text_of(element));
    }
    return all;
  }

 private:
  static std::string text_of(const boost::json::value& value) {
    return value.is_string() ? std::string(value.get_string()) : std::string();
  }

  [[nodiscard]] const boost::json::value& at(std::string_view key) const {
    static const boost::json::value missing;
    const boost::json::value* found = members_.if_contains(key);
    return found == nullptr ? missing : *found;
  }

  boost::json::object members_;
};

}  // namespace autogate::store
