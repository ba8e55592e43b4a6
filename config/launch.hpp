#pragma once

#include <optional>
#include <string>

#include "config/settings.hpp"

namespace autogate::config {

/// What a server's command or address tells of where it runs.
struct Launch {
  bool is_remote = false;  ///< Reached at a URL, directly or through a relay such as `mcp-remote`.
  std::string origin;      ///< Of that URL, in lower case.
  bool shares_file_system = false;
  std::optional<std::string> directory;  ///< Where it starts, if that is known.
};

[[nodiscard]] Launch launch_of(const Server& server);

}  // namespace autogate::config
