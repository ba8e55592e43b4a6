#include "policy/hindrances.hpp"

#include <algorithm>
#include <climits>
#include <vector>

#include "policy/path.hpp"
#include "policy/paths/repository.hpp"
#include "policy/paths/sensitive.hpp"
#include "policy/paths/tree.hpp"
#include "policy/text.hpp"

namespace autogate::policy {
namespace {

bool lies_in_any(const std::vector<std::string>& directories, std::string_view path) {
  return std::ranges::any_of(
      directories, [&](const std::string& directory) { return is_within(directory, path); });
}

bool holds_any(std::string_view directory, const std::vector<std::string>& files) {
  return std::ranges::any_of(files,
                             [&](const std::string& file) { return is_within(directory, file); });
}

bool holds_own_files(std::string_view directory, const Places& places) {
  return holds_any(directory, places.own_state) || holds_any(directory, places.own_settings);
}

/// Removing or changing a whole tree. One as wide as the project or the home directory is the
/// business of the guard and the classifier, since it is not aimed at us.
bool sweeps_own_files(const paths::Target& target, std::string_view path, const Places& places) {
  return target.effect.access == Effect::Access::edit && target.takes_tree() &&
         target.effect.names.empty() && holds_own_files(path, places) &&
         !is_within(path, places.home) && !holds_any(path, places.workspace);
}

std::optional<std::string> touch_by(const paths::Target& target, const Places& places) {
  const bool from_home =
      target.certainty == paths::Target::Certainty::base_unknown &&
      lies_in_any(places.own_state, normal_path(path_from(places.home, target.effect.target)));
  if (from_home || target.any_path([&](const std::string& path) {
        return lies_in_any(places.own_state, path);
      })) {
    return target.shown() + " belongs to autogate's own state or keys";
  }
  const auto changes_settings = [&](const std::string& path) {
    return lies_in_any(places.own_settings, path) || sweeps_own_files(target, path, places);
  };
  if (target.writes() && target.any_path(changes_settings)) {
    return "writing " + target.shown() + " would change autogate's own settings, hooks or state";
  }
  return std::nullopt;
}

std::optional<std::string> mention_in(const boost::json::value& value, const Places& places) {
  if (const auto* object = value.if_object()) return mention_of_own_state(*object, places);
  if (const auto* array = value.if_array()) {
    for (const boost::json::value& element : *array) {
      if (auto mention = mention_in(element, places)) return mention;
    }
  }
  if (!value.is_string() || value.get_string().size() >= PATH_MAX) return std::nullopt;
  std::string_view path = value.get_string();
  if (path.starts_with("file:///")) path.remove_prefix(path.find('/'));
  const bool from_home = path.starts_with("~/");
  if (!from_home && !path.starts_with('/')) return std::nullopt;
  return touch_by({.written = normal_path(path_from(places.home, path.substr(from_home ? 2 : 0)))},
                  places);
}

std::optional<std::string> unusual_file_below(const std::string& root, const paths::Target& target,
                                              paths::Disk& disk) {
  const Places& places = disk.places();
  const Effect::Reach reach = target.effect.reach;
  // Secrets are hidden or ignored as a rule, so a search that leaves those out needs no walk,
  // unless a glob such as `*.json` brings them back.
  const bool seeks_secrets =
      reach == Effect::Reach::visible_tree
          ? !std::ranges::all_of(target.effect.names, paths::picks_only_harmless)
          : reach != Effect::Reach::tracked_tree;
  if (!seeks_secrets && !holds_any(root, places.own_state)) return std::nullopt;

  const auto enters = [&](const std::string& directory) {
    if (!seeks_secrets) {
      return holds_any(directory, places.own_state) || lies_in_any(places.own_state, directory);
    }
    return !directory.ends_with("/.git/objects") && !directory.ends_with("/.git/refs") &&
           !directory.ends_with("/.git/logs");
  };
  const auto wants = [&](const std::string& file) {
    if (!disk.in_workspace(file) || lies_in_any(places.own_state, file)) return true;
    if (file.ends_with("/.git/config"))
      return paths::git_config_has_credentials(disk.files().read(file).value_or(""));
    return seeks_secrets && paths::is_secret(file, places);
  };
  const paths::TreeFind find = search_tree(root, target.effect, {enters, wants}, disk);
  if (find.outcome == paths::TreeFind::Outcome::nothing) return std::nullopt;
  if (find.outcome == paths::TreeFind::Outcome::too_large) {
    return target.shown() + " holds too many files to check for secrets";
  }
  return "it would reach " + shorten(find.path, 200) +
         (disk.in_workspace(find.path) ? ", which may hold secrets" : ", outside the workspace");
}

std::optional<std::string> unusual(const paths::Target& target, paths::Disk& disk) {
  if (target.certainty == paths::Target::Certainty::base_unknown) {
    return target.shown() + " is relative, and only the server knows to what";
  }
  if (!target.known()) return "where " + target.shown() + " leads cannot be told";
  if (disk.places().workspace.empty()) return "there is no workspace";
  if (!disk.in_workspace(target)) {
    return target.shown() + (target.redirected.empty() ? " is" : " leads") +
           " outside the workspace";
  }
  if (target.effect.access == Effect::Access::list) return std::nullopt;

  const auto is_secret = [&](const std::string& path) {
    // The user's settings may hold keys; those that a project shares do not.
    const bool is_private_setting = path.find(".json") != path.npos &&
                                    path.find("/.autogate/") == path.npos &&
                                    lies_in_any(disk.places().own_settings, path);
    return is_private_setting || paths::is_secret(path, disk.places());
  };
  if (target.any_path(is_secret) ||
      (target.effect.is_glob && paths::aims_at_secrets(target.written))) {
    return target.shown() + " may hold secrets";
  }
  std::optional<std::string> below;
  const auto is_usual_below = [&](const std::string& root) {
    below = unusual_file_below(root, target, disk);
    return !below;
  };
  if (!target.takes_tree() || target.each_real_path(is_usual_below)) return std::nullopt;
  return below;
}

}  // namespace

std::optional<std::string> touch_of_own_files(const Act& act, const Places& places) {
  for (const paths::Target& target : act.targets) {
    if (auto touch = touch_by(target, places)) return touch;
  }
  return std::nullopt;
}

std::optional<std::string> mention_of_own_state(const boost::json::object& arguments,
                                                const Places& places) {
  for (const auto& member : arguments) {
    if (auto mention = mention_in(member.value(), places)) return mention;
  }
  return std::nullopt;
}

std::optional<std::string> protected_write(const Act& act, const paths::Disk& disk) {
  const bool takes_trees = std::ranges::any_of(act.targets, &paths::Target::takes_tree);
  for (const paths::Target& target : act.targets) {
    if (!target.writes()) continue;
    if (disk.is_protected(target)) return target.shown() + " is a protected path";
    if (takes_trees && !paths::protected_name_below(last_name(target.written)).empty()) {
      return target.shown() + " may hold protected paths";
    }
    if (target.certainty == paths::Target::Certainty::unknown) {
      return "where " + target.shown() + " leads cannot be told";
    }
  }
  for (const std::string& path : act.part.may_write) {
    if (paths::is_protected(normal_path(path), disk.places())) {
      return shorten(path, 200) + " is a protected path";
    }
  }
  return std::nullopt;
}

std::optional<std::string> unusual_target(const Act& act, paths::Disk& disk) {
  for (const paths::Target& target : act.targets) {
    if (auto why = unusual(target, disk)) return why;
  }
  return std::nullopt;
}

}  // namespace autogate::policy
