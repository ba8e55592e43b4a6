#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace autogate::policy {

/// All that the policy may ask of the disk. Paths are absolute.
class FileSystem {
 public:
  enum class Type { file, directory, symlink, other };
  struct Entry {
    std::string name;
    Type type = Type::file;
  };

  virtual ~FileSystem() = default;

  /// Where the kernel would end up, following symlinks (dangling ones too) and `..` in order. Parts
  /// that do not exist are kept as written. Empty if that cannot be told.
  [[nodiscard]] virtual std::optional<std::string> resolve(std::string_view path) const = 0;

  /// Empty unless `path` leads to a directory.
  [[nodiscard]] virtual std::optional<std::vector<Entry>> list(std::string_view path) const = 0;

  /// A small regular file, such as a repository's configuration.
  [[nodiscard]] virtual std::optional<std::string> read(std::string_view path) const = 0;
};

}  // namespace autogate::policy
