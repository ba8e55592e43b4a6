#include <algorithm>
#include <filesystem>

#include "gateway/clients/install/hook_entries.hpp"
#include "gateway/clients/install/plan.hpp"
#include "gateway/clients/install/remote.hpp"
#include "gateway/clients/install/words.hpp"
#include "mcp/platform.hpp"
#include "policy/text.hpp"

namespace autogate::clients {
namespace {

/// The name by which PATH finds this very program, which outlasts an upgrade.
std::optional<std::string> own_name_on_path() {
  const std::string path = variable("PATH");
  for (const std::string_view directory : policy::split(path, ':')) {
    const auto candidate = std::filesystem::path(directory) / "autogate";
    std::error_code ignored;
    if (candidate.is_absolute() && equivalent(candidate, mcp::platform::own_executable(), ignored))
      return candidate;
  }
  return std::nullopt;
}

std::string topmost_missing_directory(const std::filesystem::path& file) {
  std::string missing;
  for (auto at = file.parent_path(); !exists(at); at = at.parent_path()) missing = at;
  return missing;
}

/// A file, and what it is to become.
struct Draft {
  ConfigFile file;
  bool tracked = false;
  json::value tree;
  std::optional<std::string> plugin;
  bool runs_autogate = false;
};

class Installer {
 public:
  Installer(const Client& client, const InstallOptions& options)
      : client_(client), options_(options), plan_{.journal = read_journal()} {
    for (ConfigFile& file : config_files(client, options.directory)) {
      file.load();
      drafts_.push_back({.file = file, .tracked = is_tracked(file.path), .tree = file.tree});
    }
  }

  Plan plan() {
    for_each_draft(&Installer::drop_private_copies);
    for_each_draft(&Installer::wrap_servers);
    for_each_draft(&Installer::place_hooks);
    for_each_draft(&Installer::write_down);
    if (client_.hooks && !has_hooks_) {
      plan_.left_undone.push_back(
          {"no hooks are installed, since git tracks the file that takes them", "add --shared"});
    }
    if (client_.hooks && !client_.hooks->after_install.empty())
      plan_.notes.emplace_back(client_.hooks->after_install);
    return std::move(plan_);
  }

 private:
  void for_each_draft(void (Installer::*step)(Draft&)) {
    for (Draft& draft : drafts_) {
      try {
        (this->*step)(draft);
      } catch (const std::exception& error) {
        throw draft.file.error(error);
      }
    }
  }

  [[nodiscard]] bool may_change(const Draft& draft) const {
    return !draft.tracked || options_.shared;
  }

  [[nodiscard]] const JournalEntry* record_of(const Draft& draft) const {
    const auto found = plan_.journal.find(draft.file.path);
    return found == plan_.journal.end() ? nullptr : &found->second;
  }

  /// A client that is started from the desktop has no PATH to speak of, but teammates have no use
  /// for our path.
  [[nodiscard]] Launcher launcher_for(const Draft& draft) const {
    const std::optional<std::string> on_path = own_name_on_path();
    Launcher launcher{on_path.value_or(mcp::platform::own_executable()), {}};
    if (on_path && draft.tracked && !draft.file.project.empty()) launcher.program = "autogate";
    if (!options_.config_file.empty()) launcher.options = {"--config", options_.config_file};
    return launcher;
  }

  /// The workspace is where the gateway starts, which for some entries is not the project.
  [[nodiscard]] std::string workspace_for(const std::string& project,
                                          const json::value& entry) const {
    if (project.empty()) return "";
    if (!client_.entries.project_variable.empty())
      return std::string(client_.entries.project_variable);
    const std::filesystem::path start = text_at(entry, "cwd");
    if (start.empty() || start == "." || start == project) return "";
    std::error_code error;
    const bool can_be_relative = start.is_relative() && is_directory(project / start, error);
    return can_be_relative ? relative(project, project / start).string() : project;
  }

  /// They are made anew from the project's file, which may have changed.
  void drop_private_copies(Draft& draft) {
    const JournalEntry* record = record_of(draft);
    if (!draft.file.place->has_projects || record == nullptr || !may_change(draft)) return;
    const KeyPath table = private_table(draft.file, options_.directory);
    const json::value original =
        edit::read(record->original.value_or(""), draft.file.place->syntax);
    const json::value installed = edit::read(record->installed, draft.file.place->syntax);
    for (const auto& [name, copy] : members_of(member_at(installed, table))) {
      const bool untouched = member(member_at(draft.tree, table), name) == copy;
      if (untouched && member(member_at(original, table), name).is_null()) {
        make_path(draft.tree, table).as_object().erase(name);
      }
    }
  }

  void wrap_servers(Draft& draft) {
    for (const KeyPath& table : server_tables(draft.file, options_.directory)) {
      const json::object entries = members_of(member_at(draft.tree, table));
      for (const auto& [name, entry] : entries) {
        if (!defines_server(entry)) continue;
        if (may_change(draft)) {
          wrap_into(draft, table, name, entry, draft.file);
        } else if (gate_line(entry)) {
          draft.runs_autogate = true;
        } else if (!override_privately(draft.file, name, entry)) {
          report(name, draft.file, "git tracks that file, and teammates may lack autogate",
                 "add --shared");
        }
      }
    }
  }

  bool wrap_into(Draft& draft, const KeyPath& table, const std::string& name,
                 const json::value& entry, const ConfigFile& source) {
    Launcher launcher = launcher_for(draft);
    if (const std::string workspace = workspace_for(source.project, entry); !workspace.empty()) {
      launcher.options.insert(launcher.options.end(), {"--workspace", workspace});
    }
    const mcp::Result<json::object> wrapped = wrap(client_.entries, name, entry, launcher);
    if (!wrapped) {
      report(name, source, wrapped.error().message, std::string(fix_for_obstacle));
      return false;
    }
    KeyPath path = table;
    path.push_back(name);
    make_path(draft.tree, path) = *wrapped;
    draft.runs_autogate = true;
    if (has_url(entry)) note_sign_in(name, *gate_line(*wrapped));
    return true;
  }

  void note_sign_in(const std::string& name, const GateLine& line) {
    if (!line.values("--header").empty()) return;
    const std::string url = line.value("--url");
    plan_.notes.push_back(
        "If " + name + " needs a sign-in, the client's no longer counts: run `" +
        shell_line({"autogate", "login", name, "--url", url.starts_with('$') ? "URL" : url}) +
        "`.");
  }

  /// Claude Code starts a private entry without asking, so only a server that the user has
  /// approved may become one. A repository's word for that does not count.
  [[nodiscard]] bool was_approved(const std::string& name, const json::value& project) const {
    const auto approves = [&](const json::value& settings) {
      return member(settings, "enableAllProjectMcpServers") == json::value(true) ||
             std::ranges::count(words_of(member(settings, "enabledMcpjsonServers")), name) > 0;
    };
    const auto refuses = [&](const json::value& settings) {
      return std::ranges::count(words_of(member(settings, "disabledMcpjsonServers")), name) > 0;
    };
    if (refuses(project) || std::ranges::any_of(drafts_, refuses, &Draft::tree)) return false;
    return approves(project) || std::ranges::any_of(drafts_, [&](const Draft& draft) {
             return (draft.file.project.empty() || !draft.tracked) && approves(draft.tree);
           });
  }

  bool override_privately(const ConfigFile& source, const std::string& name,
                          const json::value& entry) {
    const auto own = std::ranges::find_if(
        drafts_, [](const Draft& draft) { return draft.file.place->has_projects; });
    if (own == drafts_.end() || !may_change(*own)) return false;
    const KeyPath table = private_table(own->file, options_.directory);
    if (!member(member_at(own->tree, table), name).is_null()) return true;
    if (!was_approved(name, member_at(own->tree, {table[0], table[1]}))) {
      report(name, source, "git tracks that file, and you have not approved the server",
             "if you approve it in " + std::string(client_.title) +
                 ", install again for a private copy; or add --shared");
      return true;
    }
    if (wrap_into(*own, table, name, entry, source)) {
      plan_.notes.push_back("git tracks " + source.path + ", so " + name +
                            " is wrapped in a private copy, which " + std::string(client_.title) +
                            " starts without asking. Install again when that file changes.");
    }
    return true;
  }

  void report(const std::string& name, const ConfigFile& file, const std::string& why,
              const std::string& fix) {
    plan_.left_undone.push_back({name + " in " + file.path + " is unguarded: " + why, fix});
  }

  /// Running this again for a new server must not drop `--builtin-tools`.
  void place_hooks(Draft& draft) {
    const ConfigFile& file = draft.file;
    if (has_hooks_ || !file.place->takes_hooks) return;
    const InstalledHooks present = hooks_in(client_, file);
    const bool builtin_tools = options_.builtin_tools || present.builtin_tools;
    has_hooks_ =
        may_change(draft) || (!present.events.empty() && present.builtin_tools == builtin_tools);
    if (!may_change(draft)) return;
    draft.runs_autogate = true;
    if (file.place->is_plugin) {
      draft.plugin = plugin_text(client_, launcher_for(draft), builtin_tools);
    } else {
      add_hooks(client_, draft.tree, launcher_for(draft), builtin_tools);
    }
  }

  void write_down(Draft& draft) {
    const ConfigFile& file = draft.file;
    if (!draft.runs_autogate && draft.tree == file.tree) return;
    const std::string after =
        draft.plugin ? *draft.plugin
                     : edit::rewrite(file.text.value_or(""), file.place->syntax, draft.tree);
    const JournalEntry* known = record_of(draft);
    const bool changes = after != file.text;
    if (known == nullptr || known->installed != after) {
      JournalEntry record =
          known != nullptr ? *known : JournalEntry{.directory = options_.directory};
      record.original = known != nullptr ? without_autogate(client_, file, known) : file.text;
      record.installed = after;
      if (!file.text) record.made_directory = topmost_missing_directory(file.path);
      plan_.journal[file.path] = std::move(record);
    }
    plan_.journal[file.path].clients.emplace(client_.name);
    if (changes) plan_.changes.push_back({file.path, file.text, after});
  }

  const Client& client_;
  const InstallOptions& options_;
  Plan plan_;
  std::vector<Draft> drafts_;
  bool has_hooks_ = false;
};

}  // namespace

Plan plan_install(const Client& client, const InstallOptions& options) {
  return Installer(client, options).plan();
}

}  // namespace autogate::clients
