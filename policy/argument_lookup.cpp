#include "policy/argument_lookup.hpp"

#include <algorithm>
#include <optional>

#include "policy/text.hpp"

namespace autogate::policy {
namespace {

/// What is left of `name` if it starts with `key`, as Go compares them.
std::optional<std::string_view> after_key(std::string_view name, std::string_view key) {
  constexpr std::string_view long_s = "\u017F";
  constexpr std::string_view kelvin = "\u212A";
  for (; !key.empty(); name.remove_prefix(1)) {
    if (name.empty()) return std::nullopt;
    const char wanted = lower(name.front());
    if (lower(key.front()) == wanted) {
      key.remove_prefix(1);
    } else if (wanted == 's' && key.starts_with(long_s)) {
      key.remove_prefix(long_s.size());
    } else if (wanted == 'k' && key.starts_with(kelvin)) {
      key.remove_prefix(kelvin.size());
    } else {
      return std::nullopt;
    }
  }
  return name;
}

void collect_values(const boost::json::object& object, std::string_view name,
                    std::vector<const boost::json::value*>& values) {
  for (const auto& member : object) {
    const std::optional<std::string_view> rest = after_key(name, member.key());
    if (!rest) continue;
    if (rest->empty()) {
      values.push_back(&member.value());
    } else if (rest->starts_with('.') && member.value().is_object()) {
      collect_values(member.value().get_object(), rest->substr(1), values);
    }
  }
}

}  // namespace

std::vector<const boost::json::value*> values_of(const boost::json::object& arguments,
                                                 std::string_view name) {
  std::vector<const boost::json::value*> values;
  if (!name.empty()) collect_values(arguments, name, values);
  return values;
}

bool may_name_a_place(std::string_view argument) {
  static const std::vector<std::string_view> words = split(
      "path file dir folder dest dst target src source root base cwd url uri link glob output "
      "location recursive command cmd exec",
      ' ');
  const std::string name = lower(argument);
  return name == "to" || name == "from" || std::ranges::any_of(words, [&](std::string_view word) {
           return name.find(word) != std::string::npos;
         });
}

}  // namespace autogate::policy
