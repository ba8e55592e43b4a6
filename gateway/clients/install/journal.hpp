#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace autogate::clients {

/// What `install` did to one file.
struct JournalEntry {
  std::set<std::string> clients;        ///< Claude Code and Qwen Code both read `.mcp.json`.
  std::string directory;                ///< Where it ran.
  std::optional<std::string> original;  ///< Empty if there was no such file.
  std::string installed;
  std::string made_directory;  ///< The topmost of those that it made for the file.

  bool operator==(const JournalEntry&) const = default;
};

/// By path. Kept in the state directory, for the owner alone: configs hold secrets.
using Journal = std::map<std::string, JournalEntry>;

/// Throws std::runtime_error.
[[nodiscard]] Journal read_journal();
void write_journal(const Journal& journal);

}  // namespace autogate::clients
