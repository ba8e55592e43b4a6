#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

// Reading other programs' JSON, in which anything may be missing or of another type.
namespace autogate::clients {

namespace json = boost::json;
using KeyPath = std::vector<std::string>;

/// `null` if there is no such member.
[[nodiscard]] const json::value& member(const json::value& tree, std::string_view key);
[[nodiscard]] const json::value& member_at(const json::value& tree, const KeyPath& path);

/// Each is empty for a value of another type.
[[nodiscard]] std::string text_of(const json::value& value);
[[nodiscard]] const json::object& members_of(const json::value& value);
[[nodiscard]] const json::array& elements_of(const json::value& value);
[[nodiscard]] std::vector<std::string> words_of(const json::value& value);

[[nodiscard]] inline std::string text_at(const json::value& tree, std::string_view key) {
  return text_of(member(tree, key));
}

[[nodiscard]] json::array array_of(std::span<const std::string> words);

/// Removes the member from `tree`, which is an object, and returns it.
json::value take_member(json::value& tree, std::string_view key);

/// The value at `path`, made with the objects above it if it is missing. Throws std::runtime_error
/// if something else stands where an object should.
[[nodiscard]] json::value& make_path(json::value& tree, const KeyPath& path);

/// Removes the empty containers along `path`, but for those that `original` has too.
void prune(json::value& tree, KeyPath path, const json::value& original);

/// Empty if it is not set.
[[nodiscard]] std::string variable(std::string_view name);

}  // namespace autogate::clients
