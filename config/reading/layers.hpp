#pragma once

#include <memory>

#include "config/reading/setting.hpp"
#include "config/team.hpp"

namespace autogate::config::reading {

/// From the highest down. What a layer forbids binds those of a lower authority, so the file that
/// the environment names cannot undo the system's.
enum class Authority { system, managed, user, workspace };

struct Layer {
  Authority authority = Authority::user;
  std::unique_ptr<const Source> source;
  Setting root;
};

/// The settings files, read and merged.
struct Layers {
  std::vector<Layer> layers;  ///< Own what `merged` points to.
  Setting merged;
  bool mode_is_managed = false;
  bool listen_is_managed = false;
  bool forbids_allow_rules = false;

  std::vector<std::string> files;       ///< Those that were read.
  std::vector<std::string> candidates;  ///< Those too that would be, if they existed.
  std::vector<std::string> records;     ///< Files of our state that decide what is read.
  std::optional<PolicySource> policy_source;
  std::string lockdown;
};

[[nodiscard]] Layers read_layers(const Context& context, const std::vector<std::string>& workspace);

/// The user's file, or the one in its place.
[[nodiscard]] std::string chosen_settings_file(const Context& context);

/// Empty if there is no such file. Throws SettingsError.
[[nodiscard]] std::optional<std::string> read_settings_text(const std::string& path);

/// What a `policyUrl` answered. Throws SettingsError.
[[nodiscard]] Layer fetched_layer(std::string text, Authority authority,
                                  std::vector<std::string>& notices);

}  // namespace autogate::config::reading
