#include "config/files.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

namespace autogate::config {
namespace {

[[noreturn]] void throw_file_error(const std::string& what, int error = errno) {
  throw std::system_error(error, std::generic_category(), what);
}

class OpenFile {
 public:
  explicit OpenFile(int descriptor) : descriptor_(descriptor) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (is_open()) ::close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int get() const { return descriptor_; }

 private:
  int descriptor_;
};

bool write_whole(const OpenFile& file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(file.get(), text.data(), text.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
  // Opening a FIFO that has no writer would wait for ever; reading one that has is fine.
  const OpenFile file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open() && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file.is_open() || ::fcntl(file.get(), F_SETFL, 0) != 0) {
    throw_file_error("cannot read " + path);
  }
  std::string text;
  std::array<char, 16384> chunk;
  while (const ssize_t count = ::read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) throw_file_error("cannot read " + path);
    if (count > 0) text.append(chunk.data(), static_cast<std::size_t>(count));
    if (text.size() > limit) {
      throw_file_error(path + " is over the limit of " + std::to_string(limit) + " bytes", EFBIG);
    }
  }
  return text;
}

void write_file(const std::string& path, std::string_view text, std::filesystem::perms mode) {
  const std::filesystem::path target = resolved_path(path);
  make_private_directory(target.parent_path());
  std::string draft = target.string() + ".XXXXXX";
  const OpenFile file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file.is_open()) throw_file_error("cannot write " + path);
  if (!write_whole(file, text) || ::fchmod(file.get(), static_cast<mode_t>(mode)) != 0 ||
      ::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    ::unlink(draft.c_str());
    throw_file_error("cannot write " + path, error);
  }
}

void make_private_directory(const std::string& path) {
  const auto made = [&] { return ::mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST; };
  if (made()) return;
  if (errno == ENOENT) {
    const std::string parent = std::filesystem::path(path).parent_path();
    if (!parent.empty()) make_private_directory(parent);
    if (made()) return;
  }
  throw_file_error("cannot make the directory " + path);
}

std::string home_directory() {
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return absolute_path(home, "/");
  const passwd* account = ::getpwuid(::getuid());
  return account != nullptr ? account->pw_dir : "/";
}

std::string state_directory() {
  const char* named = std::getenv("AUTOGATE_HOME");
  if (named == nullptr || *named == '\0') return absolute_path(".autogate", home_directory());
  return absolute_path(named, std::filesystem::current_path());
}

std::string user_settings_file() {
  return absolute_path(".autogate/settings.json", home_directory());
}

std::string absolute_path(std::string_view path, const std::string& base) {
  const bool from_home = path == "~" || path.starts_with("~/");
  const std::filesystem::path joined =
      from_home ? std::filesystem::path(home_directory().append(path.substr(1)))
                : std::filesystem::path(base) / path;
  std::string normal = joined.lexically_normal();
  if (normal.size() > 1 && normal.back() == '/') normal.pop_back();
  return normal;
}

std::string resolved_path(const std::string& path) {
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, error);
  return absolute_path((error ? absolute : resolved).native(), "/");
}

}  // namespace autogate::config
