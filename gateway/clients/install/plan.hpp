#pragma once

#include "gateway/clients/install/files.hpp"
#include "gateway/clients/install/journal.hpp"

namespace autogate::clients {

/// Something that is not as it should be, and what to do about it.
struct Finding {
  std::string problem;
  std::string fix;
};

struct FileChange {
  std::string path;
  std::optional<std::string> before;  ///< Empty where there is no file.
  std::optional<std::string> after;
  std::string made_directory;  ///< To go with the file, if nothing else is in it.
};

struct InstallOptions {
  std::string directory;
  std::string config_file;  ///< Absolute; empty for the user's settings.
  bool builtin_tools = false;
  bool shared = false;
};

/// All that a command would do. Making one changes nothing.
struct Plan {
  std::vector<FileChange> changes;
  std::vector<Finding> left_undone;
  std::vector<std::string> notes;
  Journal journal;
};

/// Throws ConfigError.
[[nodiscard]] Plan plan_install(const Client& client, const InstallOptions& options);

/// Covers every project that the client was installed in. A file that does not parse is left
/// undone.
[[nodiscard]] Plan plan_uninstall(const Client& client, const InstallOptions& options);

/// The text of `file` without autogate. Empty if there should then be no file.
[[nodiscard]] std::optional<std::string> without_autogate(const Client& client,
                                                          const ConfigFile& file,
                                                          const JournalEntry* record);

/// Throws, before it writes anything, if a file has changed since the plan was made.
void carry_out(const Plan& plan);

/// Replaces the file atomically, keeping its mode.
void carry_out(const FileChange& change);

}  // namespace autogate::clients
