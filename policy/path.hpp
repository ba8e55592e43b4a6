#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

// Absolute paths as text.
namespace autogate::policy {

/// Without `.`, `..`, and repeated or trailing slashes.
[[nodiscard]] std::string normal_path(std::string_view path);

/// `path` itself if it is absolute, else the same below `base`.
[[nodiscard]] std::string path_from(std::string_view base, std::string_view path);

/// Whether `path` is `directory` or lies below it. Both are normal.
[[nodiscard]] bool is_within(std::string_view directory, std::string_view path);

/// What follows the last slash.
[[nodiscard]] std::string_view last_name(std::string_view path);

/// `FileSystem::resolve`, given what each symlink points to.
[[nodiscard]] std::optional<std::string> follow_links(
    std::string_view path,
    const std::function<std::optional<std::string>(const std::string&)>& target_of);

}  // namespace autogate::policy
