#include "gateway/clients/install/hook_entries.hpp"
#include "gateway/clients/install/plan.hpp"

namespace autogate::clients {
namespace {

void restore_table(const EntryForm& form, json::value& tree, const KeyPath& table,
                   const json::value& installed, const json::value& original) {
  const json::object entries = members_of(member_at(tree, table));
  for (const auto& [name, entry] : entries) {
    const json::value restored = restore(form, entry, member(member_at(installed, table), name),
                                         member(member_at(original, table), name));
    if (restored == entry) continue;
    if (restored.is_null()) {
      make_path(tree, table).as_object().erase(name);
      prune(tree, table, original);
    } else {
      make_path(tree, table).as_object()[name] = restored;
    }
  }
}

json::value restored_tree(const Client& client, const ConfigFile& file,
                          const json::value& installed, const json::value& original) {
  json::value tree = file.tree;
  const std::string key(file.place->servers_key);
  if (!key.empty()) restore_table(client.entries, tree, {key}, installed, original);
  if (file.place->has_projects) {
    for (const auto& [project, settings] : members_of(member(file.tree, "projects"))) {
      restore_table(client.entries, tree, {"projects", project, key}, installed, original);
    }
  }
  if (file.place->takes_hooks) remove_hooks(client, tree, original);
  return tree;
}

bool reads_as(const std::string& text, edit::Syntax syntax, const json::value& tree) {
  try {
    return edit::read(text, syntax) == tree;
  } catch (const edit::Unreadable&) {
    return false;
  }
}

std::vector<ConfigFile> files_to_restore(const Client& client, const Journal& journal,
                                         const std::string& directory) {
  std::map<std::string, ConfigFile> by_path;
  for (ConfigFile& file : config_files(client, directory)) by_path.emplace(file.path, file);
  for (const auto& [path, entry] : journal) {
    if (!entry.clients.contains(std::string(client.name))) continue;
    for (ConfigFile& file : config_files(client, entry.directory)) {
      if (file.path == path) by_path.emplace(path, file);
    }
  }
  std::vector<ConfigFile> files;
  files.reserve(by_path.size());
  for (auto& [path, file] : by_path) files.push_back(std::move(file));
  return files;
}

void plan_restoring(const Client& client, ConfigFile& file, bool shared, Plan& plan) {
  const auto found = plan.journal.find(file.path);
  JournalEntry* record = found == plan.journal.end() ? nullptr : &found->second;
  if (record != nullptr && record->clients != std::set{std::string(client.name)}) {
    record->clients.erase(std::string(client.name));
    plan.notes.push_back(file.path + " stays as it is, for " + *record->clients.begin() + ".");
    return;
  }
  file.load();
  FileChange change{file.path, file.text, without_autogate(client, file, record),
                    record != nullptr ? record->made_directory : ""};
  plan.journal.erase(file.path);
  if (change.after == change.before) return;
  if (record == nullptr && !shared && is_tracked(file.path)) {
    plan.left_undone.push_back(
        {file.path + " still runs autogate, and git tracks it", "add --shared"});
  } else {
    plan.changes.push_back(std::move(change));
  }
}

}  // namespace

std::optional<std::string> without_autogate(const Client& client, const ConfigFile& file,
                                            const JournalEntry* record) {
  if (!file.text) return std::nullopt;
  const JournalEntry known = record != nullptr ? *record : JournalEntry{.original = ""};
  if (record != nullptr && file.text == known.installed) return known.original;
  if (file.place->is_plugin) {
    return hooks_in(client, file).events.empty() ? file.text : std::nullopt;
  }
  const edit::Syntax syntax = file.place->syntax;
  const std::string original = known.original.value_or("");
  const json::value tree = restored_tree(client, file, edit::read(known.installed, syntax),
                                         edit::read(original, syntax));
  // Where the user's edits and ours are on different lines, ours can go without a trace.
  auto merged = edit::merge_lines(known.installed, original, *file.text);
  if (merged && reads_as(*merged, syntax, tree)) return merged;
  return edit::rewrite(*file.text, syntax, tree);
}

Plan plan_uninstall(const Client& client, const InstallOptions& options) {
  Plan plan{.journal = read_journal()};
  for (ConfigFile& file : files_to_restore(client, plan.journal, options.directory)) {
    if (file.place->servers_key.empty() && !file.place->takes_hooks) continue;
    try {
      plan_restoring(client, file, options.shared, plan);
    } catch (const ConfigError& error) {
      plan.left_undone.push_back({error.what(), "mend it and run this again"});
    } catch (const std::runtime_error& error) {
      plan.left_undone.push_back({file.error(error).what(), "take autogate out of it by hand"});
    }
  }
  return plan;
}

}  // namespace autogate::clients
