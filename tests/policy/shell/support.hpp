#pragma once

#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "policy/shell/analysis.hpp"
#include "tests/support/workspace.hpp"

namespace autogate::test {

/// The usual project, with a secret, symlinks that leave it, and repositories that lie.
inline const MemoryFiles& awkward_files() {
  static const MemoryFiles files = [] {
    MemoryFiles all = fixture_files();
    const std::string root = "/home/dev/project/";
    all.file(root + ".env", "KEY=1\n")
        .symlink(root + "outside", "/etc")
        .symlink(root + "notes-link", ".env")
        .symlink(root + "links/passwd", "/etc/passwd")
        .file(root + "bare/HEAD", "ref: refs/heads/main\n")
        .file(root + "monitored/.git/HEAD")
        .file(root + "monitored/.git/config", "[core]\n\tfsMonitor = ./watch\n")
        .file(root + "tokened/.git/HEAD")
        .file(root + "tokened/.git/config", "[remote \"a\"]\n\turl = https://u:p@example.com/r\n");
    return all;
  }();
  return files;
}

inline policy::shell::Analysis analysis_of(std::string_view command) {
  static const policy::Places places = fixture_places();
  return policy::shell::analyse(command, places.start_directory, places, awkward_files());
}

/// The commands in `cases/LABEL.txt`.
inline std::vector<std::string> commands_labelled(const std::string& label) {
  constexpr std::string_view line_break = "⏎";
  std::ifstream lines(AUTOGATE_SOURCE_DIR "/tests/policy/shell/cases/" + label + ".txt");
  std::vector<std::string> commands;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('#')) continue;
    for (std::size_t at = 0; (at = line.find(line_break, at)) != std::string::npos;) {
      line.replace(at, line_break.size(), "\n");
    }
    commands.push_back(line);
  }
  return commands;
}

}  // namespace autogate::test
