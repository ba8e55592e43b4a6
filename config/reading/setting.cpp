#include "config/reading/setting.hpp"

#include <algorithm>
#include <unordered_set>

#include "config/files.hpp"
#include "config/reading/variables.hpp"
#include "policy/text.hpp"

namespace autogate::config::reading {

Source::Source(std::string named, std::string content)
    : path(std::move(named)), text(std::move(content)) {
  try {
    root = jsonc::parse(text);
  } catch (const jsonc::SyntaxError& error) {
    throw SettingsError(policy::printable(path) + ":" + jsonc::position_of(text, error.offset) +
                        ": " + error.what());
  }
}

const Setting& Setting::operator[](std::string_view member) const {
  static const Setting absent;
  const auto found = std::ranges::find(children, member, &Setting::key);
  return found == children.end() ? absent : *found;
}

std::string Setting::about(const std::string& message) const {
  return policy::printable(source->path + ":" + jsonc::position_of(source->text, node->start) +
                           ": " + (name.empty() ? "" : name + ": ") + message);
}

void Setting::fail(const std::string& problem) const { throw SettingsError(about(problem)); }

std::string Setting::text() const { return *this ? node->text : ""; }

std::string Setting::expanded() const {
  try {
    return expand_variables(text());
  } catch (const UnsetVariable& unset) {
    throw MissingValue(about(unset.what()));
  }
}

std::string Setting::path() const {
  const std::string written = expanded();
  if (written.empty()) return "";
  return absolute_path(written, std::filesystem::path(source->path).parent_path());
}

std::string Setting::url() const {
  std::string address = expanded();
  // The message leaves the address out, since it may hold a secret.
  if (*this && !is_web_url(address)) fail("must start with http:// or https://");
  return address;
}

std::vector<std::string> Setting::texts() const {
  if (is(jsonc::Node::Type::string)) return {text()};
  std::vector<std::string> list;
  std::unordered_set<std::string_view> seen;
  for (const Setting& element : children) {
    if (seen.insert(element.node->text).second) list.push_back(element.text());
  }
  return list;
}

std::vector<std::string> Setting::expanded_list() const {
  std::vector<std::string> list;
  list.reserve(children.size());
  for (const Setting& element : children) list.push_back(element.expanded());
  return list;
}

StringMap Setting::environment() const {
  StringMap variables;
  for (const Setting& variable : children) {
    if (variable.key().empty() || variable.key().find('=') != std::string::npos) {
      variable.fail("is no name for an environment variable");
    }
    variables.emplace(variable.key(), variable.expanded());
  }
  return variables;
}

StringMap Setting::headers() const {
  StringMap fields;
  std::unordered_set<std::string> seen;
  for (const Setting& header : children) {
    // Higher layers come first, and win in any letter case.
    if (!seen.insert(policy::lower(header.key())).second) continue;
    std::string value(policy::trim(header.expanded()));
    if (const auto problem = header_problem(header.key(), value)) header.fail(*problem);
    fields.emplace(header.key(), std::move(value));
  }
  return fields;
}

double Setting::number() const { return node->to_value().to_number<double>(); }

void Setting::into(std::string& target) const {
  if (*this) target = expanded();
}

void Setting::into(bool& target) const {
  if (*this) target = is_true();
}

void Setting::into(std::size_t& target) const {
  if (*this) target = static_cast<std::size_t>(number());
}

void Setting::into(std::optional<int>& target) const {
  if (*this) target = static_cast<int>(number());
}

bool is_web_url(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://");
}

std::optional<std::string> header_problem(std::string_view name, std::string_view value) {
  const auto breaks_name = [](unsigned char byte) { return byte <= ' ' || byte == ':'; };
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
  if (name.empty() || std::ranges::any_of(name, breaks_name)) return "is no name for a header";
  if (std::ranges::any_of(value, is_control)) return "holds a line break";
  return std::nullopt;
}

void override_headers(StringMap& headers, const StringMap& more) {
  for (const auto& header : more) {
    std::erase_if(headers, [&](const auto& old) {
      return policy::equal_ignoring_case(old.first, header.first);
    });
    headers.insert(header);
  }
}

void append_new(std::vector<std::string>& list, const std::vector<std::string>& more) {
  std::unordered_set<std::string> seen(list.begin(), list.end());
  for (const std::string& text : more) {
    if (seen.insert(text).second) list.push_back(text);
  }
}

}  // namespace autogate::config::reading
