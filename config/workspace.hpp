#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/load.hpp"

// A repository's settings can only tighten the policy until the user accepts their exact content.
namespace autogate::config {

struct WorkspaceFile {
  std::string path;
  std::string text;
  std::string record;                   ///< Where the accepted content is kept.
  std::optional<std::string> accepted;  ///< That content.

  [[nodiscard]] bool trusted() const { return accepted == text; }
};

/// The directories that the agent works in, resolved. Throws SettingsError.
[[nodiscard]] std::vector<std::string> workspace_of(const Overrides& overrides);
[[nodiscard]] std::string start_directory_of(const Overrides& overrides);

[[nodiscard]] std::string workspace_settings_path(const std::string& workspace);
[[nodiscard]] std::optional<WorkspaceFile> read_workspace_file(const std::string& workspace);

/// Accepts `file.text`, whatever the file holds by now. Throws SettingsError if it is not valid.
void trust(const WorkspaceFile& file);
void distrust(const WorkspaceFile& file);

}  // namespace autogate::config
