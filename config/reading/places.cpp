#include <algorithm>
#include <cstdlib>
#include <utility>

#include "config/files.hpp"
#include "config/reading/sections.hpp"
#include "config/reading/variables.hpp"
#include "config/workspace.hpp"
#include "policy/text.hpp"

namespace autogate::config::reading {
namespace {

/// Enough of the shell's syntax to find the paths in a hook's command line.
std::vector<std::string> words_in(std::string_view command) {
  std::vector<std::string> words(1);
  char quote = '\0';
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (letter == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (quote != '\0' ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != '\0' ? '\0' : letter;
    } else if (quote != '\0' || std::string_view(" \t\n;&|()<>").find(letter) == command.npos) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

std::string with_variables(const std::string& word) {
  try {
    return expand_variables(word);
  } catch (const UnsetVariable&) {
    return word;
  }
}

/// The files that a hook's command may run: those that it names, and its program on the PATH. One
/// that is yet to be written counts too.
std::vector<std::string> hook_programs(const std::string& command, const std::string& directory) {
  std::vector<std::string> programs;
  std::error_code ignored;
  const std::vector<std::string> words = words_in(command);
  for (const std::string& written : words) {
    const std::string word = with_variables(written);
    const std::string path = absolute_path(word, directory);
    const auto status = std::filesystem::status(path, ignored);
    const bool looks_like_path = word.find('/') != word.npos && word.find("://") == word.npos;
    if (is_regular_file(status) || (looks_like_path && !exists(status))) programs.push_back(path);
  }
  const char* search_path = std::getenv("PATH");
  if (search_path != nullptr && words.front().find('/') == std::string::npos) {
    for (const std::string_view folder : policy::split(search_path, ':')) {
      const std::string path = absolute_path(words.front(), absolute_path(folder, directory));
      if (std::filesystem::is_regular_file(path, ignored)) programs.push_back(path);
    }
  }
  return programs;
}

/// A file is reached by its own name as well as through a link to it.
void add_link_targets(std::vector<std::string>& paths) {
  std::vector<std::string> all = std::exchange(paths, {});
  for (std::size_t at = 0, written = all.size(); at < written; ++at) {
    all.push_back(resolved_path(all[at]));
  }
  append_new(paths, all);
}

}  // namespace

std::vector<std::string> key_files(const Setting& root) {
  const Setting& classifier = root["permissions"]["autoMode"]["classifier"];
  std::vector<std::string> files;
  for (const Setting* file : {&classifier["apiKeyFile"], &classifier["fallback"]["apiKeyFile"],
                              &root["serve"]["tls"]["keyFile"]}) {
    try {
      if (std::string path = file->path(); !path.empty()) files.push_back(std::move(path));
    } catch (const MissingValue&) {
      continue;  // Reported where the key is read.
    }
  }
  return files;
}

policy::Places read_places(const Layers& layers, const Context& context, const Settings& settings) {
  policy::Places places{.home = home_directory(),
                        .start_directory = context.start_directory,
                        .own_state = key_files(layers.merged),
                        .own_settings = layers.candidates,
                        .also_protected = layers.merged["context"]["fileName"].texts()};
  // A workspace file that is yet to be written can only add restrictions, so review is enough.
  for (const std::string& root : workspace_of(context.overrides)) {
    const std::string file = workspace_settings_path(root);
    if (std::ranges::count(layers.files, file) == 0) std::erase(places.own_settings, file);
  }
  append_new(places.own_state, {settings.state_directory, absolute_path(".autogate", places.home)});
  if (!settings.audit.path.empty()) places.own_state.push_back(settings.audit.path);
  for (const auto* hooks :
       {&settings.permission_request_hooks, &settings.permission_denied_hooks}) {
    for (const Hook& hook : *hooks) {
      append_new(places.own_settings, hook_programs(hook.command, context.start_directory));
    }
  }
  add_link_targets(places.own_state);
  add_link_targets(places.own_settings);

  for (const char* variable :
       {"CLAUDE_CONFIG_DIR", "CODEX_HOME", "QWEN_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"}) {
    if (const char* home = std::getenv(variable); home != nullptr && *home != '\0') {
      places.also_protected.push_back(absolute_path(home, context.start_directory));
    }
  }
  return places;
}

}  // namespace autogate::config::reading
