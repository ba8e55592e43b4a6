#pragma once

#include "gateway/clients/install/entry.hpp"
#include "gateway/clients/install/files.hpp"

// autogate's hooks in a client's config.
namespace autogate::clients {

struct InstalledHooks {
  std::vector<std::string> events;
  bool builtin_tools = false;
  std::string program;
};

/// The events that autogate needs to hear of.
[[nodiscard]] std::vector<std::string> wanted_events(const Client& client, bool builtin_tools);

[[nodiscard]] InstalledHooks hooks_in(const Client& client, const ConfigFile& file);

/// After the user's own hooks, since Codex trusts each by its position.
void add_hooks(const Client& client, json::value& tree, const Launcher& launcher,
               bool builtin_tools);

/// But for those of events that had one in `original`.
void remove_hooks(const Client& client, json::value& tree, const json::value& original);

/// For a client that takes a plugin in place of hooks.
[[nodiscard]] std::string plugin_text(const Client& client, const Launcher& launcher,
                                      bool builtin_tools);

}  // namespace autogate::clients
