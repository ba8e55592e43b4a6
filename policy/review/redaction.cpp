#include "policy/review/redaction.hpp"

#include <algorithm>

#include "policy/review/secret_names.hpp"
#include "policy/review/secrets.hpp"
#include "policy/text.hpp"

namespace autogate::policy {
namespace {

std::string placeholder_for(std::string_view type) {
  return "[REDACTED:" + std::string(type) + "]";
}

/// The name of a member's value. In `{"name": "DB_PASSWORD", "value": …}` it stands beside it.
std::string_view name_of_member(const boost::json::object& object, std::string_view key) {
  if (key != "value") return key;
  for (const std::string_view naming : {"name", "key"}) {
    const boost::json::value* name = object.if_contains(naming);
    if (name != nullptr && name->is_string()) return name->get_string();
  }
  return key;
}

/// The name of an element: the option before it, as in `["--password", …]`, or the list's own.
std::string_view name_of_element(const boost::json::array& list, const boost::json::value& element,
                                 std::string_view list_name) {
  const boost::json::string* option =
      &element == list.begin() ? nullptr : (&element - 1)->if_string();
  const bool is_option = element.is_string() && element.get_string().starts_with('-');
  return option != nullptr && option->starts_with("--") && !is_option ? *option : list_name;
}

/// The type of secret that a string or number is by its name alone, if any.
std::string_view type_by_name(std::string_view name, const boost::json::value& value) {
  const std::optional<secrets::SecretName> secret = secrets::secret_name(name);
  if (!secret) return {};
  const bool is_one = value.is_string() ? secrets::is_secret_value(*secret, value.get_string(),
                                                                   secrets::Written::as_data)
                                        : value.is_number() && secret->type == "password";
  return is_one ? secret->type : std::string_view();
}

bool holds_secret(std::string_view name, const boost::json::value& value);

bool holds_secret(const boost::json::object& object) {
  return std::ranges::any_of(object, [&object](const auto& member) {
    return !secrets::find_all(member.key()).empty() ||
           holds_secret(name_of_member(object, member.key()), member.value());
  });
}

bool holds_secret(std::string_view name, const boost::json::value& value) {
  if (const auto* object = value.if_object()) return holds_secret(*object);
  if (const auto* list = value.if_array()) {
    return std::ranges::any_of(*list, [&](const boost::json::value& element) {
      return holds_secret(name_of_element(*list, element, name), element);
    });
  }
  return !type_by_name(name, value).empty() ||
         (value.is_string() && !secrets::find_all(value.get_string()).empty());
}

boost::json::value redacted_copy(std::string_view name, const boost::json::value& value);

boost::json::object redacted_copy(const boost::json::object& object) {
  boost::json::object copy(object.size());
  for (const auto& member : object) {
    std::string key = redact(member.key());
    // Two keys that were secrets of one type must stay two.
    while (copy.contains(key)) key += '#' + std::to_string(copy.size());
    copy[key] = redacted_copy(name_of_member(object, member.key()), member.value());
  }
  return copy;
}

boost::json::value redacted_copy(std::string_view name, const boost::json::value& value) {
  if (const auto* object = value.if_object()) return redacted_copy(*object);
  if (const auto* list = value.if_array()) {
    boost::json::array copy;
    copy.reserve(list->size());
    for (const boost::json::value& element : *list) {
      copy.push_back(redacted_copy(name_of_element(*list, element, name), element));
    }
    return copy;
  }
  std::string_view type = type_by_name(name, value);
  if (type.empty()) {
    return value.is_string() ? boost::json::string(redact(value.get_string())) : value;
  }
  if (value.is_string()) {
    const std::vector<secrets::Secret> found = secrets::find_all(value.get_string());
    if (found.size() == 1) type = found.front().type;
  }
  return boost::json::string(placeholder_for(type));
}

}  // namespace

std::string redact(std::string_view text) {
  std::string out;
  const char* copied = text.data();
  for (const secrets::Secret& secret : secrets::find_all(text)) {
    out.append(copied, secret.text.data()).append(placeholder_for(secret.type));
    copied = secret.text.data() + secret.text.size();
  }
  out.append(copied, text.data() + text.size());
  return out;
}

std::string redact(const Arguments& arguments) {
  std::optional<boost::json::object> copy = without_secrets(arguments);
  return copy ? print_json(std::move(*copy)) : std::string(arguments.text());
}

std::optional<boost::json::object> without_secrets(const Arguments& arguments) {
  if (!holds_secret(arguments.tree())) return std::nullopt;
  return redacted_copy(arguments.tree());
}

}  // namespace autogate::policy
