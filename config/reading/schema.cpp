#include "config/reading/schema.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <unordered_set>

#include <boost/json/parse.hpp>

#include "config/data.hpp"
#include "policy/text.hpp"

namespace autogate::config {

std::string_view settings_schema() { return data_file("settings.schema.json"); }

namespace reading {
namespace {

using Schema = boost::json::object;
using Type = jsonc::Node::Type;

/// Finding each one's line takes a pass over the file.
constexpr std::size_t notices_limit = 100;

const Schema& root_schema() {
  static const boost::json::value schema = boost::json::parse(settings_schema());
  return schema.get_object();
}

/// A keyword of `schema`, or of the definition that it refers to.
const boost::json::value* keyword(const Schema& schema, std::string_view name) {
  if (const auto* own = schema.if_contains(name)) return own;
  const auto* reference = schema.if_contains("$ref");
  if (reference == nullptr) return nullptr;
  const std::string_view target = reference->get_string();
  const auto& definition = root_schema().at("$defs").at(target.substr(target.rfind('/') + 1));
  return keyword(definition.get_object(), name);
}

const Schema* object_keyword(const Schema& schema, std::string_view name) {
  const auto* value = keyword(schema, name);
  return value != nullptr ? value->if_object() : nullptr;
}

/// A keyword that holds a string or a list of them.
std::vector<std::string_view> words_of(const Schema& schema, std::string_view name) {
  const auto* value = keyword(schema, name);
  if (value == nullptr) return {};
  if (value->is_string()) return {value->get_string()};
  std::vector<std::string_view> words;
  for (const auto& word : value->get_array()) words.emplace_back(word.get_string());
  return words;
}

bool has_word(const std::vector<std::string_view>& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

std::vector<std::string_view> own_keys(const Schema& schema) {
  std::vector<std::string_view> keys;
  if (const Schema* properties = object_keyword(schema, "properties")) {
    for (const auto& [key, property] : *properties) {
      if (!property.get_object().contains("x-ignored")) keys.emplace_back(key);
    }
  }
  return keys;
}

std::string dotted(const std::string& parent, std::string_view key) {
  return parent + (parent.empty() ? "" : ".") + std::string(key);
}

/// Each key of ours that another program is unlikely to use too, with the place nearest the top
/// where it belongs. A server's plain words, such as `command` and `env`, are everybody's.
const std::map<std::string_view, std::string>& homes_of_keys() {
  static const auto homes = [] {
    std::map<std::string_view, std::string> found;
    std::deque<std::pair<const Schema*, std::string>> queue{{&root_schema(), ""}};
    for (; !queue.empty(); queue.pop_front()) {
      const auto& [schema, name] = queue.front();
      for (const std::string_view key : own_keys(*schema)) {
        found.emplace(key, dotted(name, key));
        queue.emplace_back(&keyword(*schema, "properties")->at(key).get_object(),
                           dotted(name, key));
      }
    }
    for (const auto key : own_keys(root_schema().at("$defs").at("server").get_object())) {
      if (policy::lower(key) != key) found.emplace(key, dotted("mcpServers.NAME", key));
    }
    return found;
  }();
  return homes;
}

bool holds_denials(const jsonc::Node& node) {
  return (node.key == "deny" && node.type == Type::array) ||
         std::ranges::any_of(node.children, holds_denials);
}

/// Returns only if `member` can be taken for another program's key.
void check_unknown_key(const Setting& member, const Schema& parent) {
  const std::string& key = member.key();
  const std::vector<std::string_view> keys = own_keys(parent);
  const std::string misspelt = suggestion(key, keys);
  if (!misspelt.empty()) member.fail("unknown key" + misspelt);

  const auto home = homes_of_keys().find(std::string_view(key).substr(key.rfind('.') + 1));
  if (home != homes_of_keys().end()) {
    member.fail("misplaced key; did you mean \"" + home->second + "\"?" +
                (key.find('.') != std::string::npos ? " Write it as nested objects." : ""));
  }
  if (holds_denials(*member.node)) {
    member.fail("unknown key with deny rules below it; did you mean \"permissions.deny\"?");
  }
  const bool holds_list = member.is(Type::array) || member.is(Type::object);
  if (keyword(parent, "additionalProperties") != nullptr ||
      (holds_list && keyword(parent, "x-listsAreOurs") != nullptr)) {
    member.fail("unknown key; the keys here are " + policy::join(keys, ", "));
  }
}

void check_type(const Setting& setting) {
  struct Name {
    std::string_view in_schema;
    Type type;
    std::string_view for_people;
  };
  static constexpr std::array<Name, 6> names{{{"object", Type::object, "an object"},
                                              {"array", Type::array, "a list"},
                                              {"string", Type::string, "a string"},
                                              {"number", Type::number, "a number"},
                                              {"integer", Type::number, "a whole number"},
                                              {"boolean", Type::boolean, "true or false"}}};
  std::vector<std::string_view> wanted;
  for (const std::string_view type : words_of(*setting.schema, "type")) {
    const Name& name = *std::ranges::find(names, type, &Name::in_schema);
    if (setting.is(name.type) &&
        (type != "integer" || std::trunc(setting.number()) == setting.number())) {
      return;
    }
    wanted.push_back(name.for_people);
  }
  setting.fail("must be " + policy::join(wanted, " or "));
}

void check_range(const Setting& setting) {
  const auto* least = keyword(*setting.schema, "minimum");
  if (least != nullptr && setting.number() < least->to_number<double>()) {
    setting.fail("must be at least " + policy::print_json(*least));
  }
  const auto* most = keyword(*setting.schema, "maximum");
  if (most != nullptr && setting.number() > most->to_number<double>()) {
    setting.fail("must be at most " + policy::print_json(*most));
  }
}

void check_choice(const Setting& setting) {
  const std::vector<std::string_view> choices = words_of(*setting.schema, "enum");
  if (choices.empty()) return;
  const bool expands = keyword(*setting.schema, "x-expands") != nullptr;
  const std::string& chosen = setting.node->text;
  if (has_word(choices, chosen) || (expands && chosen.starts_with('$'))) return;
  setting.fail("\"" + chosen + "\" is not one of " + policy::join(choices, ", ") +
               suggestion(chosen, choices));
}

class Checker {
 public:
  explicit Checker(std::vector<std::string>& notices) : notices_(notices) {}

  void check(Setting& setting) const {
    check_type(setting);
    if (setting.is(Type::object)) take_members(setting);
    if (setting.is(Type::array)) take_elements(setting);
    if (setting.is(Type::number)) check_range(setting);
    if (setting.is(Type::string)) check_choice(setting);
  }

 private:
  void take_elements(Setting& list) const {
    const Schema* schema = object_keyword(*list.schema, "items");
    list.children.reserve(list.node->children.size());
    for (const jsonc::Node& node : list.node->children) {
      const std::string name = list.name + "[" + std::to_string(list.children.size()) + "]";
      check(list.children.emplace_back(Setting{list.source, &node, schema, name}));
    }
  }

  void take_members(Setting& object) const {
    const auto* others = keyword(*object.schema, "additionalProperties");
    if (others != nullptr && *others == true) return;  // Free-form: read from its node.

    std::unordered_set<std::string_view> seen;
    for (const jsonc::Node& node : object.node->children) {
      Setting member{object.source, &node, member_schema(*object.schema, node.key),
                     dotted(object.name, node.key)};
      if (!is_ours(member, *object.schema)) continue;
      if (!seen.insert(node.key).second) member.fail("this key appears twice; merge the two");
      if (member.is(Type::null)) continue;
      check(member);
      object.children.push_back(std::move(member));
    }
    for (const std::string_view key : words_of(*object.schema, "required")) {
      if (!object[key]) object.fail("needs \"" + std::string(key) + "\"");
    }
  }

  static const Schema* member_schema(const Schema& parent, std::string_view key) {
    const Schema* properties = object_keyword(parent, "properties");
    if (properties != nullptr && properties->contains(key)) return properties->at(key).if_object();
    return object_keyword(parent, "additionalProperties");
  }

  [[nodiscard]] bool is_ours(const Setting& member, const Schema& parent) const {
    if (member.schema == nullptr) {
      check_unknown_key(member, parent);
      return false;
    }
    const auto* ignored = member.schema->if_contains("x-ignored");
    if (ignored != nullptr && *ignored != "" && member.text() != "false" &&
        notices_.size() < notices_limit) {
      notices_.push_back(member.about("ignored; " + std::string(ignored->get_string())));
    }
    return ignored == nullptr;
  }

  std::vector<std::string>& notices_;
};

}  // namespace

Setting conform(const Source& source, std::vector<std::string>& notices) {
  if (source.root.end == 0) return {};
  Setting root{&source, &source.root, &root_schema()};
  Checker(notices).check(root);
  return root;
}

void merge(Setting& upper, Setting lower) {
  if (!upper) {
    upper = std::move(lower);
    return;
  }
  if (!lower.is(upper.node->type) || keyword(*upper.schema, "x-whole") != nullptr) return;
  if (upper.is(Type::array)) {
    std::ranges::move(lower.children, std::back_inserter(upper.children));
    return;
  }
  for (const Setting& member : upper.children) {
    const Setting& old_value = lower[member.key()];
    if (old_value.text() == member.text()) continue;
    std::vector<std::string_view> replaced = words_of(*member.schema, "x-replaces");
    if (old_value) std::ranges::copy(words_of(*member.schema, "x-owns"), back_inserter(replaced));
    std::erase_if(lower.children,
                  [&](const Setting& old) { return has_word(replaced, old.key()); });
  }
  for (Setting& member : lower.children) {
    const auto same = std::ranges::find(upper.children, member.key(), &Setting::key);
    merge(same != upper.children.end() ? *same : upper.children.emplace_back(), std::move(member));
  }
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates) {
  const std::optional<std::string> near = policy::closest(word, candidates);
  return near ? "; did you mean \"" + *near + "\"?" : "";
}

}  // namespace reading
}  // namespace autogate::config
