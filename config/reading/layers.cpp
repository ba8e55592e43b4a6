#include "config/reading/layers.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>

#include "config/files.hpp"
#include "config/policy_copy.hpp"
#include "config/reading/schema.hpp"
#include "config/reading/sections.hpp"
#include "config/workspace.hpp"
#include "policy/text.hpp"

namespace autogate::config::reading {
namespace {

constexpr std::string_view system_settings_file = "/etc/autogate/settings.json";
constexpr std::size_t settings_bytes_limit = std::size_t{16} << 20U;

Layer make_layer(Authority authority, std::string path, std::string text,
                 std::vector<std::string>& notices) {
  auto source = std::make_unique<const Source>(std::move(path), std::move(text));
  Setting root = conform(*source, notices);
  if (authority > Authority::managed && root["policyUrl"]) {
    root["policyUrl"].fail("belongs in the managed settings, " + std::string(system_settings_file));
  }
  return {authority, std::move(source), std::move(root)};
}

/// Takes out the settings at `path`, in which `*` stands for any key, with a notice for each.
void remove_forbidden(Setting& setting, std::span<const std::string_view> path,
                      const std::string& notice, std::vector<std::string>& notices) {
  const auto on_path = [&](const Setting& child) {
    return path.front() == "*" || child.key() == path.front();
  };
  for (Setting& child : setting.children) {
    if (!on_path(child)) continue;
    if (path.size() > 1) {
      remove_forbidden(child, path.subspan(1), notice, notices);
    } else {
      notices.push_back(child.about(notice));
    }
  }
  if (path.size() == 1) std::erase_if(setting.children, on_path);
}

void apply_prohibitions(const Setting& forbid, Setting& root, std::vector<std::string>& notices) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> forbidden{{
      {"allowRules", "permissions.allow"},
      {"hints", "permissions.autoMode.hints.allow"},
      {"hints", "permissions.autoMode.environment"},
      {"classifier", "permissions.autoMode.classifier"},
      {"hooks", "hooks.*"},
      {"profiles", "mcpServers.*.profile"},
      {"profiles", "mcpServers.*.trustAnnotations"},
      {"delegate", "mcpServers.*.delegate"},
  }};
  for (const auto& [key, place] : forbidden) {
    if (!forbid[key].is_true()) continue;
    const std::string notice = "ignored; " + forbid.source->path + " forbids it";
    for (const char* scope : {"", "groups.*.", "principals.*."}) {
      const std::string path = std::string(scope).append(place);
      remove_forbidden(root, policy::split(path, '.'), notice, notices);
    }
  }
}

/// Leaves the deny and ask rules, and returns the names of the rest.
std::vector<std::string> keep_only_restrictions(Setting& setting) {
  std::vector<std::string> removed;
  std::erase_if(setting.children, [&](const Setting& child) {
    const std::string& name = child.name;
    if (name == "permissions" || name == "permissions.deny" || name == "permissions.ask") {
      return false;
    }
    if (name != "$schema") removed.push_back(name);
    return true;
  });
  for (Setting& child : setting.children) {
    if (child.name == "permissions") append_new(removed, keep_only_restrictions(child));
  }
  return removed;
}

class LayerReader {
 public:
  explicit LayerReader(const Context& context) : context_(context) {}

  Layers read(const std::vector<std::string>& workspace) && {
    add_file(Authority::system, std::string(system_settings_file));
    if (const char* named = std::getenv("AUTOGATE_MANAGED_SETTINGS"); named && *named != '\0') {
      add_named_file(Authority::managed, absolute_path(named, context_.start_directory));
    }
    const auto first_of_user = std::ssize(result_.layers);
    add_user_files();
    const auto first_of_workspace = std::ssize(result_.layers);
    for (const std::string& root : workspace) add_workspace(root);

    // A trusted workspace is the more particular, so its values win over the user's.
    const auto first = result_.layers.begin();
    std::rotate(first + first_of_user, first + first_of_workspace, result_.layers.end());
    enforce_prohibitions();
    for (Layer& layer : result_.layers) merge(result_.merged, std::move(layer.root));
    return std::move(result_);
  }

 private:
  /// False if it has been met already: one file is one layer.
  bool add_candidate(const std::string& path) {
    if (std::ranges::count(result_.candidates, path) > 0) return false;
    result_.candidates.push_back(path);
    return true;
  }

  bool add_file(Authority authority, const std::string& path) {
    if (!add_candidate(path)) return true;
    std::optional<std::string> text = read_settings_text(path);
    if (!text) return false;
    result_.files.push_back(path);
    result_.layers.push_back(make_layer(authority, path, std::move(*text), context_.notices));
    if (result_.layers.back().root["policyUrl"] && !result_.policy_source) add_fetched_policy();
    return true;
  }

  void add_named_file(Authority authority, const std::string& path) {
    if (!add_file(authority, path)) throw SettingsError(path + ": no such settings file");
  }

  void add_user_files() {
    if (!context_.overrides.config_file.empty()) {
      add_named_file(Authority::user, chosen_settings_file(context_));
      add_candidate(user_settings_file());  // The hooks read it, and it is no workspace's file.
    } else {
      add_file(Authority::user, state_directory() + "/settings.json");
      add_file(Authority::user, user_settings_file());
    }
  }

  void add_fetched_policy() {
    const Layer& naming = result_.layers.back();
    const PolicySource& source =
        result_.policy_source.emplace(read_policy_source(naming.root, context_));
    result_.records.push_back(source.cache_file);
    try {
      if (std::optional<PolicyCopy> copy = read_policy_copy(source)) {
        result_.layers.push_back(
            fetched_layer(std::move(copy->text), naming.authority, context_.notices));
        return;
      }
    } catch (const SettingsError& error) {
      context_.notices.emplace_back(error.what());
    }
    result_.lockdown = "there is no good copy of the policy that policyUrl names in " +
                       naming.source->path + "; `autogate check` fetches it";
  }

  void add_workspace(const std::string& root) {
    if (!add_candidate(workspace_settings_path(root))) return;
    std::optional<WorkspaceFile> file = read_workspace_file(root);
    if (!file) return;
    result_.files.push_back(file->path);
    result_.records.push_back(file->record);
    std::vector<std::string> unheard;
    Layer layer = make_layer(Authority::workspace, file->path, file->text,
                             file->trusted() ? context_.notices : unheard);
    if (!file->trusted()) {
      const std::vector<std::string> removed = keep_only_restrictions(layer.root);
      if (!removed.empty()) {
        context_.notices.push_back(policy::printable(
            file->path +
            (file->accepted ? " has changed since it was trusted" : " is not trusted") +
            ": ignored " + policy::join(removed, ", ") + "; `autogate trust` accepts it"));
      }
    }
    result_.layers.push_back(std::move(layer));
  }

  void enforce_prohibitions() {
    for (const Layer& upper : result_.layers) {
      const Setting& forbid = upper.root["forbid"];
      result_.forbids_allow_rules |= forbid["allowRules"].is_true();
      const bool managed = upper.authority <= Authority::managed;
      result_.mode_is_managed |= managed && upper.root["tools"]["approvalMode"];
      result_.listen_is_managed |= managed && upper.root["serve"]["listen"];
      for (Layer& lower : result_.layers) {
        if (lower.authority > upper.authority) {
          apply_prohibitions(forbid, lower.root, context_.notices);
        }
      }
    }
  }

  const Context& context_;
  Layers result_;
};

}  // namespace

Layers read_layers(const Context& context, const std::vector<std::string>& workspace) {
  return LayerReader(context).read(workspace);
}

std::string chosen_settings_file(const Context& context) {
  const std::string& named = context.overrides.config_file;
  return named.empty() ? user_settings_file()
                       : absolute_path(named, std::filesystem::current_path());
}

std::optional<std::string> read_settings_text(const std::string& path) {
  try {
    return read_file(path, settings_bytes_limit);
  } catch (const std::system_error& error) {
    throw SettingsError(error.what());
  }
}

Layer fetched_layer(std::string text, Authority authority, std::vector<std::string>& notices) {
  Layer layer = make_layer(authority, "policyUrl", std::move(text), notices);
  // An error page in JSON would otherwise pass for a policy that denies nothing.
  if (!layer.root || (layer.root.children.empty() && !layer.root.node->children.empty())) {
    throw SettingsError("policyUrl: the answer holds no settings");
  }
  check_rules(layer.root);
  return layer;
}

}  // namespace autogate::config::reading
