#include "gateway/clients/install/hook_entries.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>

#include "gateway/clients/data.hpp"
#include "gateway/clients/hook/last_resort.hpp"
#include "gateway/clients/install/words.hpp"
#include "policy/text.hpp"

namespace autogate::clients {
namespace {

constexpr std::string_view builtin_option = "--builtin-tools";
constexpr std::string_view plugin_command = "const command = ";

bool is_our_hook(const Client& client, const json::value& hook) {
  const std::vector<std::string> words = split_words(text_at(hook, "command"));
  return !words.empty() && is_autogate(words[0]) && std::ranges::count(words, "hook") > 0 &&
         std::ranges::count(words, client.name) > 0;
}

/// The command of our hook among an event's groups, or empty.
std::string our_command(const Client& client, const json::value& groups) {
  for (const json::value& group : elements_of(groups)) {
    for (const json::value& hook : elements_of(member(group, "hooks"))) {
      if (is_our_hook(client, hook)) return text_at(hook, "command");
    }
  }
  return "";
}

std::vector<json::array*> hook_lists(json::array& groups) {
  std::vector<json::array*> lists;
  for (json::value& group : groups) {
    if (member(group, "hooks").is_array()) lists.push_back(&group.at("hooks").get_array());
  }
  return lists;
}

json::value new_group(const HookForm& form, std::string_view event, const std::string& command) {
  // Our own deadline must come first: a hook that the client times out lets the call run.
  const long seconds = (hook_deadline + std::chrono::seconds(35)).count();
  json::object hook{{"type", "command"},
                    {"command", command},
                    {"timeout", seconds * form.timeout_units_per_second}};
  if (form.can_block_on_failure && event == form.tool_event) hook["onFailure"] = "block";
  json::value group;
  make_path(group, {"hooks"}).emplace_array().emplace_back(std::move(hook));
  return group;
}

void remove_from(const Client& client, json::array& groups) {
  const auto is_ours = [&](const json::value& hook) { return is_our_hook(client, hook); };
  const auto only_ours = [&](const json::value& group) {
    const json::array& hooks = elements_of(member(group, "hooks"));
    return !hooks.empty() && std::ranges::all_of(hooks, is_ours);
  };
  groups.erase(std::remove_if(groups.begin(), groups.end(), only_ours), groups.end());
  for (json::array* hooks : hook_lists(groups)) {
    hooks->erase(std::remove_if(hooks->begin(), hooks->end(), is_ours), hooks->end());
  }
}

std::vector<std::string> hook_command(const Client& client, const Launcher& launcher,
                                      bool builtin_tools) {
  std::vector<std::string> words{launcher.program, "hook", std::string(client.name)};
  if (builtin_tools) words.emplace_back(builtin_option);
  words.insert(words.end(), launcher.options.begin(), launcher.options.end());
  return words;
}

InstalledHooks hooks_running(const std::vector<std::string>& command,
                             std::vector<std::string> events) {
  if (std::ranges::count(command, "hook") == 0) return {};
  return {std::move(events), std::ranges::count(command, builtin_option) > 0, command.front()};
}

InstalledHooks hooks_in_settings(const Client& client, const json::value& tree) {
  std::vector<std::string> events;
  std::string command;
  for (const auto& [event, groups] : members_of(member(tree, "hooks"))) {
    const std::string ours = our_command(client, groups);
    if (ours.empty()) continue;
    events.emplace_back(event);
    if (command.empty() || event == client.hooks->tool_event) command = ours;
  }
  return hooks_running(split_words(command), std::move(events));
}

InstalledHooks hooks_in_plugin(const Client& client, std::string_view text) {
  const std::size_t start = text.find(plugin_command);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + plugin_command.size());
  json::error_code ignored;
  const json::value command = json::parse(text.substr(0, text.find("];") + 1), ignored);
  return hooks_running(words_of(command), wanted_events(client, false));
}

}  // namespace

InstalledHooks hooks_in(const Client& client, const ConfigFile& file) {
  return file.place->is_plugin ? hooks_in_plugin(client, file.text.value_or(""))
                               : hooks_in_settings(client, file.tree);
}

std::vector<std::string> wanted_events(const Client& client, bool builtin_tools) {
  const HookForm& form = *client.hooks;
  std::vector<std::string> events;
  for (const std::string_view event : {form.session_event, form.prompt_event, form.tool_event}) {
    if (!event.empty()) events.emplace_back(event);
  }
  if (builtin_tools) events.insert(events.end(), form.ran_events.begin(), form.ran_events.end());
  return events;
}

void add_hooks(const Client& client, json::value& tree, const Launcher& launcher,
               bool builtin_tools) {
  const std::string command = shell_line(hook_command(client, launcher, builtin_tools));
  for (const std::string& event : wanted_events(client, builtin_tools)) {
    json::value& groups = make_path(tree, {"hooks", event});
    if (groups.is_null()) groups.emplace_array();
    if (!groups.is_array()) throw std::runtime_error("\"hooks." + event + "\" should hold a list");
    if (our_command(client, groups).empty()) {
      groups.get_array().push_back(new_group(*client.hooks, event, command));
    }
    for (json::array* hooks : hook_lists(groups.get_array())) {
      for (json::value& hook : *hooks) {
        if (is_our_hook(client, hook)) hook.at("command") = command;
      }
    }
  }
}

void remove_hooks(const Client& client, json::value& tree, const json::value& original) {
  for (const std::string& event : hooks_in_settings(client, tree).events) {
    const KeyPath path{"hooks", event};
    if (!our_command(client, member_at(original, path)).empty()) continue;
    remove_from(client, make_path(tree, path).get_array());
    prune(tree, path, original);
  }
}

std::string plugin_text(const Client& client, const Launcher& launcher, bool builtin_tools) {
  std::string text(data_file("opencode_plugin.js"));
  const std::size_t start = text.find(plugin_command) + plugin_command.size();
  return text.replace(start, text.find(';', start) - start,
                      policy::print_json(array_of(hook_command(client, launcher, builtin_tools))));
}

}  // namespace autogate::clients
