#include "gateway/gate/local_files.hpp"

#include <array>
#include <cerrno>
#include <climits>
#include <memory>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mcp/descriptor.hpp"
#include "policy/path.hpp"

namespace autogate::gate {
namespace {

/// Enough for the git index of a few hundred thousand files.
constexpr off_t largest_file_read = off_t{32} << 20U;

class LocalFiles final : public policy::FileSystem {
 public:
  [[nodiscard]] std::optional<std::string> resolve(std::string_view path) const override {
    if (path.size() >= PATH_MAX || path.find('\0') != std::string_view::npos) return std::nullopt;
    bool certain = true;
    std::optional<std::string> real = policy::follow_links(
        path, [&](const std::string& step) { return link_target(step, certain); });
    return certain ? std::move(real) : std::nullopt;
  }

  [[nodiscard]] std::optional<std::vector<Entry>> list(std::string_view path) const override {
    const auto close_directory = [](DIR* open) { closedir(open); };
    const std::unique_ptr<DIR, decltype(close_directory)> directory(
        opendir(std::string(path).c_str()));
    if (!directory) return std::nullopt;
    std::vector<Entry> entries;
    while (const dirent* entry = readdir(directory.get())) {
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      entries.push_back({std::string(name), type_of(*entry, dirfd(directory.get()))});
    }
    return entries;
  }

  [[nodiscard]] std::optional<std::string> read(std::string_view path) const override {
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    const mcp::Descriptor file(
        open(std::string(path).c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (!file.is_open()) return std::nullopt;
    std::optional<std::string> text;
    struct stat status {};
    if (fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= largest_file_read) {
      text.emplace(static_cast<std::size_t>(status.st_size), '\0');
      if (::read(file.number(), text->data(), text->size()) != status.st_size) text.reset();
    }
    return text;
  }

 private:
  static std::optional<std::string> link_target(const std::string& path, bool& certain) {
    // Links under /proc lead elsewhere for the server than for us, all but each process's `root`.
    if (path == "/proc/self" || path == "/proc/thread-self") return std::nullopt;
    std::array<char, PATH_MAX> target;
    const ssize_t size = readlink(path.c_str(), target.data(), target.size());
    if (size < 0) {
      if (errno == ENAMETOOLONG) certain = false;
      return std::nullopt;
    }
    std::string text(target.data(), static_cast<std::size_t>(size));
    if (path.starts_with("/proc/") && text != "/") certain = false;
    return text;
  }

  static Type type_of(const dirent& entry, int directory) {
    struct stat status {};
    status.st_mode = DTTOIF(entry.d_type);
    if (entry.d_type == DT_UNKNOWN) fstatat(directory, entry.d_name, &status, AT_SYMLINK_NOFOLLOW);
    if (S_ISDIR(status.st_mode)) return Type::directory;
    if (S_ISLNK(status.st_mode)) return Type::symlink;
    return S_ISREG(status.st_mode) ? Type::file : Type::other;
  }
};

}  // namespace

const policy::FileSystem& local_files() {
  static const LocalFiles files;
  return files;
}

}  // namespace autogate::gate
