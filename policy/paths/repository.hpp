#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/file_system.hpp"
#include "policy/paths/glob.hpp"

// What a git repository says of its files.
namespace autogate::policy::paths {

/// In a linked worktree or a submodule, `.git` is a file that names the directory.
[[nodiscard]] std::string git_directory(const std::string& top, const FileSystem& files);

/// Git's own files hold no secret, unless a remote's address or header does.
[[nodiscard]] bool git_config_has_credentials(std::string_view text);

/// The top of the working tree that holds `path`.
[[nodiscard]] std::optional<std::string> repository_top(std::string path, const FileSystem& files);

/// The files in the index of the working tree at `top`, relative to it. Empty if the index cannot
/// be read, or does not list them all.
[[nodiscard]] std::optional<std::vector<std::string>> tracked_files(const std::string& top,
                                                                    const FileSystem& files);

/// One line of a `.gitignore` or its like.
struct IgnoreLine {
  Glob glob;
  bool keeps = false;  ///< It starts with `!`.
  bool directories_only = false;
};

/// `directory` is where the file lies.
[[nodiscard]] std::vector<IgnoreLine> read_ignore_lines(std::string_view text,
                                                        std::string_view directory);

}  // namespace autogate::policy::paths
