#include "gateway/clients/install/files.hpp"

#include <filesystem>
#include <set>

#include "config/files.hpp"
#include "mcp/await_value.hpp"
#include "mcp/process.hpp"

namespace autogate::clients {
namespace {

mcp::Task<bool> git_tracks(std::filesystem::path file) {
  // A repository's own config may name a file system monitor, which git would run.
  std::vector<std::string> command{"git",
                                   "-c",
                                   "core.fsmonitor=false",
                                   "--literal-pathspecs",
                                   "ls-files",
                                   "--error-unmatch",
                                   "--",
                                   file.filename()};
  const auto deadline = mcp::Clock::now() + std::chrono::seconds(60);
  const auto output = co_await mcp::run_program(std::move(command), file.parent_path(), "",
                                                deadline, std::stop_token());
  co_return !output || output->exit_status != 1;
}

/// The top of the git repository that `directory` is in.
std::optional<std::string> repository_of(const std::string& directory) {
  std::error_code ignored;
  for (std::filesystem::path at = directory;; at = at.parent_path()) {
    if (exists(at / ".git/HEAD", ignored) || is_regular_file(at / ".git", ignored)) return at;
    if (at == at.parent_path()) return std::nullopt;
  }
}

std::string user_directory(const Place& place) {
  const std::string named = place.variable.empty() ? "" : variable(place.variable);
  return config::absolute_path(named.empty() ? place.directory : named,
                               std::filesystem::current_path());
}

}  // namespace

void ConfigFile::load() {
  try {
    text = config::read_file(path);
    tree = place->is_plugin ? json::object() : edit::read(text.value_or(""), place->syntax);
  } catch (const std::exception& cause) {
    throw error(cause);
  }
}

ConfigError ConfigFile::error(const std::exception& cause) const {
  const bool has_position = dynamic_cast<const edit::Unreadable*>(&cause) != nullptr;
  return ConfigError(path + (has_position ? ":" : ": ") + cause.what());
}

bool is_tracked(const std::string& path) {
  const std::filesystem::path file = config::resolved_path(path);
  if (!exists(file) || !repository_of(file.parent_path())) return false;
  return mcp::await_value(git_tracks(file));
}

std::vector<ConfigFile> config_files(const Client& client, const std::string& directory) {
  std::vector<ConfigFile> files;
  std::set<std::string> seen;
  const auto add = [&](const Place& place, const std::string& base, const std::string& project) {
    const std::string path = config::absolute_path(place.name, base);
    if (seen.insert(config::resolved_path(path)).second) files.push_back({path, &place, project});
  };
  for (const Place& place : client.places) {
    if (!place.directory.empty()) {
      add(place, user_directory(place), "");
      continue;
    }
    for (const std::string& project : {directory, repository_of(directory).value_or(directory)}) {
      add(place, project, project);
    }
  }
  return files;
}

std::vector<KeyPath> server_tables(const ConfigFile& file, const std::string& directory) {
  const std::string key(file.place->servers_key);
  if (key.empty()) return {};
  std::set<KeyPath> tables{{key}};
  if (file.place->has_projects)
    tables.insert({private_table(file, directory), {"projects", directory, key}});
  return {tables.begin(), tables.end()};
}

KeyPath private_table(const ConfigFile& file, const std::string& directory) {
  return {"projects", repository_of(directory).value_or(directory),
          std::string(file.place->servers_key)};
}

}  // namespace autogate::clients
