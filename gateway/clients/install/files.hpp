#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gateway/clients/client.hpp"

namespace autogate::clients {

/// Names the file, and the line where it can.
class ConfigError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One of a client's places on this disk.
struct ConfigFile {
  std::string path;
  const Place* place = nullptr;
  std::string project;  ///< The directory that it belongs to; empty for the user's own.

  std::optional<std::string> text;  ///< Empty if there is no such file.
  json::value tree;

  /// Fills in `text` and `tree`. Throws ConfigError.
  void load();
  [[nodiscard]] ConfigError error(const std::exception& cause) const;
};

/// True too if git cannot say.
[[nodiscard]] bool is_tracked(const std::string& path);

/// The user's, and those of `directory` and of the top of its repository. Not yet loaded.
[[nodiscard]] std::vector<ConfigFile> config_files(const Client& client,
                                                   const std::string& directory);

/// Where `file` keeps servers that apply in `directory`.
[[nodiscard]] std::vector<KeyPath> server_tables(const ConfigFile& file,
                                                 const std::string& directory);

/// Where it keeps those of one project alone, which override the project's own.
[[nodiscard]] KeyPath private_table(const ConfigFile& file, const std::string& directory);

}  // namespace autogate::clients
