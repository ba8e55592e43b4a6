#include "config/profiles.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <boost/json/parse.hpp>

#include "config/data.hpp"
#include "config/launch.hpp"
#include "policy/argument_lookup.hpp"
#include "policy/names.hpp"
#include "policy/text.hpp"

namespace autogate::config {
namespace {

using policy::Kind;
using policy::ToolProfile;
using ProfileMap = std::map<std::string, ToolProfile>;

/// Reads one tool's entry. Each key belongs to some kinds only.
class EntryReader {
 public:
  EntryReader(std::string tool, const boost::json::value& entry) : tool_(std::move(tool)) {
    if (!entry.is_object()) fail("", R"(must be an object, such as {"kind": "safe"})");
    unread_ = entry.get_object();
  }

  ToolProfile read() && {
    const std::optional<Kind> kind = policy::kind_named(required("kind"));
    if (!kind) fail("kind", "must be safe, read, write, shell, sql, fetch, agent or opaque");
    ToolProfile profile{.kind = *kind};
    if (kind == Kind::read || kind == Kind::write) read_file_keys(profile);
    if (kind == Kind::shell) {
      profile.command = required("command");
      profile.cwd = text("cwd");
    } else if (kind == Kind::sql) {
      profile.statement = required("statement");
      profile.dialect = text("dialect");
    } else if (kind == Kind::fetch) {
      profile.url = required("url");
    } else if (kind == Kind::agent) {
      profile.prompt = text("prompt");
    } else if (kind == Kind::opaque) {
      profile.paths = texts("paths");
      profile.url = text("url");
    }
    if (unread_.contains("arguments")) profile.known_arguments = texts("arguments");
    if (!unread_.empty()) {
      fail(unread_.begin()->key(), "is not a key of a " + std::string(name_of(*kind)) + " tool");
    }
    return profile;
  }

 private:
  void read_file_keys(ToolProfile& profile) {
    profile.paths = texts("paths");
    profile.default_path = text("defaultPath");
    profile.patch = profile.kind == Kind::write ? text("patch") : "";
    if (profile.paths.empty() && profile.default_path.empty() && profile.patch.empty()) {
      fail("", R"(needs "paths": the arguments that hold its paths)");
    }
    const auto operation = policy::operation_named(text("operation", "plain"));
    if (!operation) fail("operation", "must be plain, list, glob, search, edit, notebook or move");
    profile.operation = *operation;
    const bool only_writes = operation >= policy::Operation::edit;
    if (operation != policy::Operation::plain && only_writes != (profile.kind == Kind::write)) {
      fail("operation", "does not fit the kind");
    }
    if (operation == policy::Operation::move && profile.paths.size() != 2) {
      fail("paths", "must name the source and then the destination");
    }
    constexpr auto reaches = std::to_array<std::string_view>(
        {"itself", "visible", "unignored", "tracked", "whole", "linked"});
    const auto reach = policy::enumerator_named<policy::Effect::Reach>(
        reaches, text("reach", operation == policy::Operation::search ? "whole" : "itself"));
    if (!reach) fail("reach", "must be one of " + policy::join(reaches, ", "));
    profile.reach = *reach;
    profile.pattern = text("pattern");
    profile.revisions = texts("revisions");
  }

  std::string text(std::string_view key, std::string_view otherwise = "") {
    const boost::json::value* value = unread_.if_contains(key);
    if (value == nullptr) return std::string(otherwise);
    if (!value->is_string()) fail(key, "must be a string");
    std::string found(value->get_string());
    unread_.erase(key);
    return found;
  }

  std::string required(std::string_view key) {
    std::string found = text(key);
    if (found.empty()) fail("", "needs \"" + std::string(key) + "\"");
    return found;
  }

  std::vector<std::string> texts(std::string_view key) {
    const boost::json::value* value = unread_.if_contains(key);
    if (value == nullptr) return {};
    if (!value->is_array()) fail(key, "must be a list of arguments' names");
    std::vector<std::string> found;
    for (const boost::json::value& element : value->get_array()) {
      if (!element.is_string()) fail(key, "must be a list of arguments' names");
      found.emplace_back(element.get_string());
    }
    unread_.erase(key);
    return found;
  }

  [[noreturn]] void fail(std::string_view key, const std::string& problem) const {
    throw BadProfile(tool_, std::string(key), problem);
  }

  std::string tool_;
  boost::json::object unread_;
};

/// The arguments that say what a call acts on. A dotted name counts as its first part.
std::vector<std::string> named_arguments(const ToolProfile& profile) {
  std::vector<std::string> names = profile.paths;
  names.insert(names.end(), profile.revisions.begin(), profile.revisions.end());
  names.insert(names.end(), {profile.command, profile.cwd, profile.statement, profile.url,
                             profile.prompt, profile.pattern, profile.patch});
  std::erase(names, "");
  for (std::string& name : names) name = name.substr(0, name.find('.'));
  return names;
}

constexpr std::string_view profile_folder = "profiles/";

bool lists(const boost::json::object& object, std::string_view key, std::string_view text) {
  const boost::json::value* list = object.if_contains(key);
  return list != nullptr && list->is_array() &&
         std::ranges::any_of(list->get_array(), [&](const boost::json::value& element) {
           return element.is_string() && element.get_string() == text;
         });
}

struct ShippedProfile {
  boost::json::object file;
  ProfileMap tools;
};

const std::map<std::string_view, ShippedProfile>& shipped_profiles() {
  static const auto all = [] {
    std::map<std::string_view, ShippedProfile> profiles;
    for (const std::string_view name : shipped_profile_names()) {
      const std::string path = std::string(profile_folder).append(name).append(".json");
      ShippedProfile& profile = profiles[name];
      profile.file = std::move(boost::json::parse(data_file(path)).as_object());
      profile.tools = parse_profile(profile.file.at("tools").as_object());
      profile.file.erase("tools");
    }
    return profiles;
  }();
  return all;
}

/// A remote server could report any name, so only its address counts.
const ShippedProfile* shipped_profile_of(const Server& server, const Launch& launch,
                                         std::string_view reported_name) {
  if (!server.profile.empty()) return nullptr;
  for (const auto& [name, profile] : shipped_profiles()) {
    const bool attaches = launch.is_remote ? lists(profile.file, "origins", launch.origin)
                                           : lists(profile.file, "serverNames", reported_name);
    if (server.profile_name.empty() ? attaches : server.profile_name == name) return &profile;
  }
  return nullptr;
}

const boost::json::object& object_in(const boost::json::object& object, std::string_view key) {
  static const boost::json::object none;
  const boost::json::value* value = object.if_contains(key);
  return value != nullptr && value->is_object() ? value->get_object() : none;
}

bool may_hold_text(const boost::json::object& property) {
  const boost::json::value* type = property.if_contains("type");
  if (type == nullptr || !type->is_string()) return true;
  return *type == "array" ? may_hold_text(object_in(property, "items")) : *type == "string";
}

/// A new optional argument is no drift: only a call that uses it loses the fast path.
bool has_drifted(const ToolProfile& profile, const boost::json::object& schema) {
  const boost::json::object& properties = object_in(schema, "properties");
  const auto is_off = [&](const std::string& name) {
    if (name.empty()) return false;
    const std::size_t dot = name.find('.');
    if (properties.contains(name)) return !may_hold_text(object_in(properties, name));
    return dot == std::string::npos || !properties.contains(name.substr(0, dot));
  };
  const std::array subjects{profile.command, profile.cwd, profile.statement, profile.url};
  if (std::ranges::any_of(profile.paths, is_off) || std::ranges::any_of(subjects, is_off)) {
    return true;
  }
  return profile.known_arguments && std::ranges::any_of(properties, [&](const auto& property) {
           return lists(schema, "required", property.key()) &&
                  std::ranges::count(*profile.known_arguments, property.key()) == 0;
         });
}

/// For an entry without "arguments". Anything can change what a command or statement does, while
/// only a further place can change what a file tool touches.
void assume_known_arguments(ToolProfile& profile, const boost::json::object& properties) {
  if (profile.known_arguments || profile.kind == Kind::safe || profile.kind == Kind::opaque) return;
  std::vector<std::string>& known = profile.known_arguments.emplace(named_arguments(profile));
  if (profile.kind != Kind::read && profile.kind != Kind::write) return;
  if (profile.kind == Kind::write) known.emplace_back("content");
  for (const auto& property : properties) {
    if (!policy::may_name_a_place(property.key())) known.emplace_back(property.key());
  }
}

policy::Annotations annotations_of(const boost::json::object& definition) {
  const auto hint = [&](std::string_view key) -> std::optional<bool> {
    const boost::json::value* value = object_in(definition, "annotations").if_contains(key);
    return value != nullptr && value->is_bool() ? std::optional(value->get_bool()) : std::nullopt;
  };
  return {hint("readOnlyHint"), hint("destructiveHint"), hint("idempotentHint"),
          hint("openWorldHint")};
}

}  // namespace

ProfileMap parse_profile(const boost::json::object& tools) {
  ProfileMap profiles;
  for (const auto& entry : tools) {
    ToolProfile profile = EntryReader(entry.key(), entry.value()).read();
    if (profile.known_arguments) {
      std::ranges::copy(named_arguments(profile), std::back_inserter(*profile.known_arguments));
    }
    profiles.emplace(entry.key(), std::move(profile));
  }
  return profiles;
}

std::vector<std::string_view> shipped_profile_names() {
  std::vector<std::string_view> names;
  for (const DataFile& file : data_files()) {
    if (!file.name.starts_with(profile_folder)) continue;
    names.push_back(file.name.substr(0, file.name.rfind('.')).substr(profile_folder.size()));
  }
  return names;
}

policy::Tool describe_tool(const Server& server, std::string_view reported_name,
                           const boost::json::object& definition) {
  const Launch launch = launch_of(server);
  policy::Tool tool{.server = server.name,
                    .annotations = annotations_of(definition),
                    .annotations_trusted = server.trust_annotations,
                    .shares_file_system = launch.shares_file_system};
  if (const auto* name = definition.if_contains("name"); name != nullptr && name->is_string()) {
    tool.name = name->get_string();
  }
  const ShippedProfile* shipped = shipped_profile_of(server, launch, reported_name);
  const ProfileMap& profiles = shipped != nullptr ? shipped->tools : server.profile;
  const auto found = profiles.find(tool.name);
  if (found == profiles.end()) return tool;

  tool.profile = found->second;
  // What a profile calls opaque is not cleared by the server's own word.
  tool.annotations_trusted = false;
  const boost::json::object& schema = object_in(definition, "inputSchema");
  const boost::json::object& properties = object_in(schema, "properties");
  assume_known_arguments(tool.profile, properties);
  // A schema that declares nothing cannot contradict the user's own profile.
  const bool declares = shipped != nullptr ? !schema.empty() : !properties.empty();
  tool.drifted = declares && has_drifted(tool.profile, schema);
  if (tool.profile.kind == Kind::shell ||
      (shipped != nullptr && shipped->file.contains("pathsFromItsDirectory"))) {
    tool.base_directory = launch.directory;
  }
  return tool;
}

std::vector<std::string> suspended_rules(const Settings& settings,
                                         std::vector<policy::Tool> tools) {
  if (settings.rule_texts.allow.empty()) return {};
  for (const Server& server : settings.servers) {
    const ShippedProfile* shipped =
        server.profile_name.empty() ? nullptr : shipped_profile_of(server, launch_of(server), "");
    for (const auto& [name, profile] : shipped != nullptr ? shipped->tools : server.profile) {
      tools.push_back({.server = server.name, .name = name, .profile = profile});
    }
  }
  return settings.policy.rules.suspended(tools);
}

}  // namespace autogate::config
