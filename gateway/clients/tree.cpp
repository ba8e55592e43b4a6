#include "gateway/clients/tree.hpp"

#include <cstdlib>
#include <stdexcept>

namespace autogate::clients {

const json::value& member(const json::value& tree, std::string_view key) {
  static const json::value absent;
  const json::value* found = members_of(tree).if_contains(key);
  return found != nullptr ? *found : absent;
}

const json::value& member_at(const json::value& tree, const KeyPath& path) {
  const json::value* at = &tree;
  for (const std::string& key : path) at = &member(*at, key);
  return *at;
}

std::string text_of(const json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : "";
}

const json::object& members_of(const json::value& value) {
  static const json::object none;
  return value.is_object() ? value.get_object() : none;
}

const json::array& elements_of(const json::value& value) {
  static const json::array none;
  return value.is_array() ? value.get_array() : none;
}

std::vector<std::string> words_of(const json::value& value) {
  std::vector<std::string> words;
  for (const json::value& element : elements_of(value)) words.push_back(text_of(element));
  return words;
}

json::array array_of(std::span<const std::string> words) {
  return json::array(words.begin(), words.end());
}

json::value take_member(json::value& tree, std::string_view key) {
  json::value taken = member(tree, key);
  tree.as_object().erase(key);
  return taken;
}

json::value& make_path(json::value& tree, const KeyPath& path) {
  json::value* at = &tree;
  std::string name = "the file";
  for (const std::string& key : path) {
    if (at->is_null()) at->emplace_object();
    if (!at->is_object()) throw std::runtime_error(name + " should hold an object");
    at = &at->get_object()[key];
    name = '"' + key + '"';
  }
  return *at;
}

void prune(json::value& tree, KeyPath path, const json::value& original) {
  while (!path.empty() && member_at(original, path).is_null()) {
    const json::value& last = member_at(tree, path);
    if (!last.is_structured() || !members_of(last).empty() || !elements_of(last).empty()) return;
    const std::string key = path.back();
    path.pop_back();
    make_path(tree, path).as_object().erase(key);
  }
}

std::string variable(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value != nullptr ? value : "";
}

}  // namespace autogate::clients
