#include "gateway/clients/install/entry.hpp"

#include <algorithm>
#include <filesystem>

#include "gateway/clients/install/remote.hpp"
#include "gateway/clients/install/words.hpp"

namespace autogate::clients {
namespace {

using Words = std::vector<std::string>;

Words command_of(const json::value& entry) {
  const json::value& command = member(entry, "command");
  if (!command.is_string()) return words_of(command);
  Words words = words_of(member(entry, "args"));
  words.insert(words.begin(), text_of(command));
  return words;
}

void set_command(const EntryForm& form, json::value& entry, const Words& words) {
  json::object& members = entry.as_object();
  if (form.command_is_array) {
    members["command"] = array_of(words);
    return;
  }
  members["command"] = words.front();
  members["args"] = array_of(std::span(words).subspan(1));
  prune(entry, {"args"}, nullptr);
}

bool holds_only_text(const json::value& value) {
  return value.is_null() || value.is_string() ||
         (value.is_array() && std::ranges::all_of(value.get_array(), &json::value::is_string));
}

/// A path with a space in it is no command line.
bool is_command_line(const std::string& command) {
  std::error_code ignored;
  return command.find(":\\") != 1 && !std::filesystem::exists(command, ignored);
}

Words server_command(const EntryForm& form, const json::value& entry) {
  Words words = command_of(entry);
  const bool is_line = form.command_may_be_line && words.size() == 1 && is_command_line(words[0]);
  return is_line ? split_words(words[0]) : words;
}

std::optional<std::string> obstacle_to(const EntryForm& form, const std::string& name,
                                       const json::value& entry) {
  if (name.empty() || name.starts_with('-')) return "its name would read as an option";
  const json::value& arguments = member(entry, "args");
  if (!holds_only_text(member(entry, "command")) || !holds_only_text(arguments) ||
      arguments.is_string()) {
    return "its command and arguments are not a list of strings";
  }
  if (server_command(form, entry).empty()) return remote_obstacle(entry);
  if (has_url(entry)) return "it has both a command and a URL";
  return std::nullopt;
}

void put_gate_in_front(const EntryForm& form, const std::string& name, json::value& entry,
                       const Launcher& launcher) {
  Words words{launcher.program, "--name", name};
  words.insert(words.end(), launcher.options.begin(), launcher.options.end());
  Words target = server_command(form, entry);
  if (target.empty()) {
    target = take_remote(form, entry);
  } else {
    words.emplace_back("--");
  }
  words.insert(words.end(), target.begin(), target.end());
  set_command(form, entry, words);
  // Hooks get these, and the gateway must find the same state and settings.
  for (const std::string_view own : {"AUTOGATE_HOME", "AUTOGATE_MANAGED_SETTINGS"}) {
    if (form.withholds_environment && !variable(own).empty()) forward_variable(entry, own);
  }
}

void mend_program(const EntryForm& form, json::value& entry, const Launcher& launcher) {
  Words words = command_of(entry);
  if (!is_gone(words[0])) return;
  words[0] = launcher.program;
  set_command(form, entry, words);
}

json::value unwrap(const EntryForm& form, json::value entry) {
  const std::optional<GateLine> line = gate_line(entry);
  if (!line || (line->command.empty() && line->value("--url").empty())) return entry;
  if (member(entry, form.no_prompt_key) == form.no_prompt_value) {
    entry.as_object().erase(form.no_prompt_key);
  }
  if (line->command.empty()) {
    entry.as_object().erase("command");
    entry.as_object().erase("args");
    put_back_remote(form, *line, entry);
  } else {
    set_command(form, entry, line->command);
  }
  return entry;
}

void copy_member(json::value& to, const json::value& from, std::string_view key) {
  if (const json::value* value = members_of(from).if_contains(key)) {
    to.as_object()[key] = *value;
  } else {
    to.as_object().erase(key);
  }
}

/// `original`, changed in each key in which `after` differs from `before`.
json::value with_changes(json::value original, const json::value& before,
                         const json::value& after) {
  for (const json::value* side : {&before, &after}) {
    for (const auto& [key, value] : members_of(*side)) {
      if (member(before, key) == member(after, key)) continue;
      copy_member(original, after, key);
      // The original's command may hold its arguments too.
      if (key == "args") copy_member(original, after, "command");
      if (key == "command") copy_member(original, after, "args");
    }
  }
  return original;
}

}  // namespace

std::vector<std::string> GateLine::values(std::string_view option) const {
  Words found;
  for (std::size_t at = 1; at < options.size(); ++at) {
    if (options[at - 1] == option) found.push_back(options[at]);
  }
  return found;
}

std::string GateLine::value(std::string_view option) const {
  const Words all = values(option);
  return all.empty() ? "" : all.back();
}

bool defines_server(const json::value& entry) {
  const auto has = [&](std::string_view key) { return !member(entry, key).is_null(); };
  return has("command") || has("url") || has("httpUrl") || has("type") || has("tcp");
}

bool is_disabled(const json::value& entry) {
  return member(entry, "enabled") == json::value(false) ||
         member(entry, "disabled") == json::value(true);
}

std::optional<GateLine> gate_line(const json::value& entry) {
  const Words words = command_of(entry);
  // Qwen Code and Gemini CLI go to the URL of an entry that has both.
  if (words.empty() || has_url(entry) || !is_autogate(words[0])) return std::nullopt;
  const auto separator = std::ranges::find(words, "--");
  return GateLine{words[0],
                  {words.begin() + 1, separator},
                  {separator == words.end() ? separator : separator + 1, words.end()}};
}

mcp::Result<json::object> wrap(const EntryForm& form, const std::string& name,
                               const json::value& entry, const Launcher& launcher) {
  json::value wrapped = entry;
  const bool is_new = !gate_line(entry);
  if (is_new) {
    if (auto obstacle = obstacle_to(form, name, entry)) return mcp::Failure{std::move(*obstacle)};
    put_gate_in_front(form, name, wrapped, launcher);
  } else {
    mend_program(form, wrapped, launcher);
  }
  if (!form.no_prompt_key.empty() && (is_new || member(entry, form.no_prompt_key).is_null())) {
    wrapped.as_object()[form.no_prompt_key] = form.no_prompt_value;
  }
  return wrapped.as_object();
}

json::value restore(const EntryForm& form, const json::value& entry, const json::value& installed,
                    const json::value& original) {
  if (entry == installed) return original;
  if (!gate_line(entry)) return entry;
  if (!original.is_object() || !gate_line(installed)) return unwrap(form, entry);
  if (gate_line(original)) return with_changes(original, installed, entry);
  return with_changes(original, unwrap(form, installed), unwrap(form, entry));
}

}  // namespace autogate::clients
