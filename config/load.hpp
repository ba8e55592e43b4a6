#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"

namespace autogate::config {

/// Names the file, the place and, where it can, the likely intended key.
class SettingsError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The one server that the command line names.
struct Wrapped {
  std::optional<std::string> name;
  std::vector<std::string> command;
  std::string url;  ///< Variables expand in this and in `headers`, as they do in the settings.
  StringMap headers;
  std::string transport;  ///< `http`, `sse`, or empty to detect it.
};

/// What the command line adds to the files.
struct Overrides {
  std::string config_file;
  std::vector<std::string> workspaces;
  std::optional<policy::Mode> mode;
  std::string task;
  std::optional<Wrapped> wrapped;
  std::string start_directory;  ///< Empty: the current one.
  bool serving = false;
  /// For a command that reaches no server, such as `approve`, `log` or a hook. An unset variable or
  /// an unreadable key file then costs only what uses it, which is left out with a notice.
  bool tolerant = false;
};

/// Reads and merges the layers. Throws SettingsError.
[[nodiscard]] std::shared_ptr<const Settings> load(const Overrides& overrides);

/// The JSON Schema of a settings file.
[[nodiscard]] std::string_view settings_schema();

}  // namespace autogate::config
