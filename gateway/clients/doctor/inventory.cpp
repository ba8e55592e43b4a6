#include "gateway/clients/doctor/inventory.hpp"

#include <algorithm>

#include "gateway/clients/install/words.hpp"

namespace autogate::clients {
namespace {

class Inspector {
 public:
  Inspector(const Client& client, const std::string& directory, const Journal& journal)
      : client_(client),
        directory_(directory),
        journal_(journal),
        install_("`autogate install " + std::string(client.name)),
        found_{.client = &client} {}

  ClientInventory inspect(std::vector<ConfigFile> files) {
    for (ConfigFile& file : files) {
      try {
        file.load();
      } catch (const ConfigError& error) {
        found_.faults.push_back({error.what(), "mend it, then run " + install_ + "`"});
      }
      if (file.place->has_projects)
        overrides_ = member_at(file.tree, private_table(file, directory_));
    }
    for (const ConfigFile& file : files) {
      for (const KeyPath& table : server_tables(file, directory_)) inspect_servers(file, table);
      if (client_.hooks) inspect_hooks(file);
    }
    if (client_.hooks) check_hooks();
    return std::move(found_);
  }

 private:
  void inspect_servers(const ConfigFile& file, const KeyPath& table) {
    for (const auto& [key, entry] : members_of(member_at(file.tree, table))) {
      const bool is_overridden = table.size() == 1 && !member(overrides_, key).is_null();
      if (!defines_server(entry) || is_disabled(entry) || is_overridden) continue;
      const std::string name(key);
      const std::string subject = name + " in " + file.path;
      const std::optional<GateLine> line = gate_line(entry);
      if (!line) {
        note_unguarded(subject, file, wrap(client_.entries, name, entry, {"autogate", {}}));
      } else if (is_gone(line->program)) {
        note_gone(subject, line->program);
      } else if (file.project.empty() || was_installed(file, table, name, entry)) {
        found_.gated.push_back({name, file.path, entry});
      } else {
        found_.unguarded.push_back(
            {subject + " was not started, since the repository may have supplied that entry",
             "if you trust it, run " + install_ + "`"});
      }
    }
  }

  [[nodiscard]] bool was_installed(const ConfigFile& file, const KeyPath& table,
                                   const std::string& name, const json::value& entry) const {
    const auto record = journal_.find(file.path);
    if (record == journal_.end()) return false;
    const json::value installed = edit::read(record->second.installed, file.place->syntax);
    return member(member_at(installed, table), name) == entry;
  }

  void note_unguarded(const std::string& subject, const ConfigFile& file,
                      const mcp::Result<json::object>& wrapped) {
    if (wrapped) {
      found_.unguarded.push_back(
          {subject + " is unguarded",
           "run " + install_ + (is_tracked(file.path) ? " --shared`" : "`")});
    } else {
      found_.unguarded.push_back(
          {subject + " is unguarded: " + wrapped.error().message, std::string(fix_for_obstacle)});
    }
  }

  void note_gone(const std::string& subject, const std::string& program) {
    found_.faults.push_back(
        {subject + " runs " + program + ", which is not there", "run " + install_ + "`"});
  }

  void inspect_hooks(const ConfigFile& file) {
    if (member(file.tree, "disableAllHooks") == json::value(true) ||
        member_at(file.tree, {"hooksConfig", "enabled"}) == json::value(false)) {
      found_.unguarded.push_back({file.path + " turns all hooks off", "turn them on there"});
    }
    const InstalledHooks hooks = hooks_in(client_, file);
    if (hooks.events.empty() || !found_.hooks.events.empty()) return;
    found_.hooks = hooks;
    if (is_gone(hooks.program)) note_gone("the hook in " + file.path, hooks.program);
  }

  void check_hooks() {
    const std::string title(client_.title);
    const InstalledHooks& hooks = found_.hooks;
    for (const std::string& event : wanted_events(client_, hooks.builtin_tools)) {
      if (std::ranges::count(hooks.events, event) > 0) continue;
      const std::string problem = hooks.events.empty()
                                      ? " has no hooks, so the classifier never sees your words"
                                      : " lacks the hook for " + event;
      found_.unguarded.push_back({title + problem, "run " + install_ + "`"});
      break;
    }
    if (hooks.builtin_tools) return;
    found_.unguarded.push_back({title + "'s own shell, file and fetch tools are unguarded",
                                "run " + install_ + " --builtin-tools`"});
  }

  const Client& client_;
  const std::string& directory_;
  const Journal& journal_;
  std::string install_;
  json::value overrides_;
  ClientInventory found_;
};

}  // namespace

std::vector<ClientInventory> take_inventory(const std::string& directory) {
  const Journal journal = read_journal();
  std::vector<ClientInventory> inventories;
  std::set<std::string> seen;
  for (const Client& client : all_clients()) {
    std::vector<ConfigFile> files = config_files(client, directory);
    bool is_present = false;
    for (const ConfigFile& file : files) {
      // A file that two clients read shows only that the first is in use.
      const bool is_own = seen.insert(file.path).second;
      const auto record = journal.find(file.path);
      const bool is_installed =
          record != journal.end() && record->second.clients.contains(std::string(client.name));
      is_present |= !is_gone(file.path) && (is_installed || (is_own && record == journal.end()));
    }
    if (is_present)
      inventories.push_back(Inspector(client, directory, journal).inspect(std::move(files)));
  }
  return inventories;
}

}  // namespace autogate::clients
