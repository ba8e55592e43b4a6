#include "config/workspace.hpp"

#include "config/files.hpp"
#include "config/reading/schema.hpp"
#include "config/reading/sections.hpp"
#include "policy/path.hpp"

namespace autogate::config {
namespace {

std::string existing_directory(const std::string& path) {
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::canonical(path, error);
  if (error || !std::filesystem::is_directory(resolved)) {
    throw SettingsError("the workspace " + path + " is not a directory");
  }
  return resolved;
}

}  // namespace

std::string start_directory_of(const Overrides& overrides) {
  if (overrides.start_directory.empty()) return std::filesystem::current_path();
  return resolved_path(overrides.start_directory);
}

std::vector<std::string> workspace_of(const Overrides& overrides) {
  const std::string start = start_directory_of(overrides);
  std::vector<std::string> roots;
  for (const std::string& named : overrides.workspaces) {
    reading::append_new(roots, {existing_directory(absolute_path(named, start))});
  }
  if (roots.empty() && !overrides.serving &&
      !policy::is_within(start, resolved_path(home_directory()))) {
    roots.push_back(start);
  }
  return roots;
}

std::string workspace_settings_path(const std::string& workspace) {
  return absolute_path(".autogate/settings.json", workspace);
}

std::optional<WorkspaceFile> read_workspace_file(const std::string& workspace) {
  const std::string path = workspace_settings_path(workspace);
  std::error_code error;
  // A repository could link it to a terminal, or to the gateway's own input.
  if (std::filesystem::is_other(path, error)) throw SettingsError(path + " is not a regular file");
  std::optional<std::string> text = reading::read_settings_text(path);
  if (!text) return std::nullopt;
  const std::string record = state_directory() + "/trusted/v1" + path;
  return WorkspaceFile{path, std::move(*text), record, reading::read_settings_text(record)};
}

void trust(const WorkspaceFile& file) {
  std::vector<std::string> notices;
  const reading::Source source(file.path, file.text);
  reading::check_rules(reading::conform(source, notices));
  write_file(file.record, file.text);
}

void distrust(const WorkspaceFile& file) { std::filesystem::remove(file.record); }

}  // namespace autogate::config
