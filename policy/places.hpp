#pragma once

#include <string>
#include <vector>

namespace autogate::policy {

/// The paths that matter to a decision, all absolute.
struct Places {
  std::string home;
  std::string start_directory;
  std::vector<std::string> workspace;     ///< The first is the project's root. May be empty.
  std::vector<std::string> own_state;     ///< State, audit log and key files: never to be touched.
  std::vector<std::string> own_settings;  ///< Loaded settings and hook programs: never written.
  std::vector<std::string> also_protected;  ///< Configured context file names, and client homes.
};

}  // namespace autogate::policy
