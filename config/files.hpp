#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// Whole files. Failures are std::system_error, with a message that names the path.
namespace autogate::config {

inline constexpr auto owner_only =
    std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;

/// Empty if there is no such file. Throws if it cannot be read, or is larger than `limit`.
[[nodiscard]] std::optional<std::string> read_file(const std::string& path,
                                                   std::size_t limit = std::size_t{256} << 20U);

/// Readers see the old content or the new, even after a crash. A symlink is written through, and
/// missing directories are made, for the owner alone.
void write_file(const std::string& path, std::string_view text,
                std::filesystem::perms mode = owner_only);

/// Makes it, and any that are missing above it, for the owner alone. One that exists is left as is.
void make_private_directory(const std::string& path);

[[nodiscard]] std::string home_directory();
/// `AUTOGATE_HOME`, or `~/.autogate`. It may not exist yet.
[[nodiscard]] std::string state_directory();
[[nodiscard]] std::string user_settings_file();

/// `path` from `base`, with a leading `~` expanded, and without `.`, `..` or a trailing slash.
[[nodiscard]] std::string absolute_path(std::string_view path, const std::string& base);

/// Absolute, and with symlinks followed as far as they can be.
[[nodiscard]] std::string resolved_path(const std::string& path);

}  // namespace autogate::config
