#include "gateway/store/audit_file.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gateway/store/records.hpp"
#include "gateway/store/times.hpp"

namespace autogate::store {
namespace {

/// How soon it is noticed that another program has moved or deleted the file.
constexpr std::chrono::milliseconds path_check_interval(1);
constexpr std::chrono::hours retention_check_interval(1);
/// The lock's holder may have been suspended. Appending is safe without the lock; only rotation and
/// repair are not.
constexpr std::chrono::milliseconds longest_wait_for_turn(250);
constexpr int longest_stream_stall_ms = 5000;
/// Taking a turn costs more than the write. It is skipped between path checks, if no other writer
/// has shown itself for this long and the file is this far from rotation.
constexpr std::chrono::seconds memory_of_company(1);
constexpr std::size_t rotation_margin = std::size_t{1} << 20U;

constexpr std::string_view rotation_pattern = ".00000000T000000.000Z";

std::string rotation_suffix(Time time) {
  std::string suffix = "." + iso_time(time);
  std::erase_if(suffix, [](char letter) { return letter == '-' || letter == ':'; });
  return suffix;
}

bool is_rotation_suffix(std::string_view suffix) {
  return std::ranges::equal(suffix, rotation_pattern, [](char letter, char wanted) {
    return wanted == '0' ? letter >= '0' && letter <= '9' : letter == wanted;
  });
}

class Turn {
 public:
  Turn(int descriptor, mcp::Clock::duration patience) : descriptor_(descriptor) {
    for (mcp::Deadline deadline = mcp::never;;) {
      held_ = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
      if (held_ || errno != EWOULDBLOCK) return;
      deadline = std::min(deadline, mcp::Clock::now() + patience);
      if (mcp::Clock::now() >= deadline) return;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (held_) flock(descriptor_, LOCK_UN);
  }

  [[nodiscard]] bool held() const { return held_; }

 private:
  int descriptor_;
  bool held_ = false;
};

bool ends_mid_line(int descriptor, off_t size) {
  char last = '\n';
  if (size == 0 || pread(descriptor, &last, 1, size - 1) != 1 || last == '\n') return false;
  // A writer that has skipped its turn may be half way through.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return lseek(descriptor, 0, SEEK_END) == size;
}

}  // namespace

std::vector<std::string> rotated_files(const std::string& path) {
  const std::filesystem::path current = std::filesystem::absolute(path);
  const std::string name = current.filename();
  std::vector<std::string> files;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(current.parent_path(), missing)) {
    const std::string other = entry.path().filename();
    if (other.starts_with(name) && is_rotation_suffix(other.substr(name.size()))) {
      files.push_back(entry.path());
    }
  }
  std::ranges::sort(files);
  return files;
}

void write_to_stream(int descriptor, std::string_view lines, const std::string& name) {
  while (!lines.empty()) {
    const ssize_t written = write(descriptor, lines.data(), lines.size());
    if (written >= 0) {
      lines.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      if (poll(&writable, 1, longest_stream_stall_ms) == 0) {
        fail_to("write the audit log to", name, ETIMEDOUT);
      }
    } else if (errno != EINTR) {
      fail_to("write the audit log to", name);
    }
  }
}

void AuditFile::append(std::string_view lines) {
  const mcp::Clock::time_point now = mcp::Clock::now();
  if (now >= next_path_check_) {
    if (!file_.is_open() || !is_at_path()) open();
    next_path_check_ = now + path_check_interval;
  } else if (may_skip_turn(now)) {
    return write_whole(lines, size_after_own_write_);
  }
  if (!is_regular_) return write_to_stream(file_.number(), lines, settings_.path);
  while (!append_in_turn(lines)) open();
  if (settings_.retention_days && now >= next_retention_check_) delete_expired();
}

void AuditFile::open() {
  next_path_check_ = {};
  file_ = mcp::Descriptor();
  mcp::Descriptor opened = open_private(settings_.path, O_RDWR | O_APPEND | O_NONBLOCK);
  struct stat status {};
  if (!opened.is_open() || fstat(opened.number(), &status) != 0)
    fail_to("open the audit log", settings_.path);
  file_ = std::move(opened);
  device_ = status.st_dev;
  inode_ = status.st_ino;
  is_regular_ = S_ISREG(status.st_mode);
  size_after_own_write_ = 0;
}

bool AuditFile::is_at_path() const {
  struct stat status {};
  return stat(settings_.path.c_str(), &status) == 0 && status.st_dev == device_ &&
         status.st_ino == inode_;
}

bool AuditFile::may_skip_turn(mcp::Clock::time_point now) const {
  return size_after_own_write_ > 0 && now >= in_company_until_ &&
         static_cast<std::size_t>(size_after_own_write_) + rotation_margin < settings_.rotate_bytes;
}

bool AuditFile::append_in_turn(std::string_view lines) {
  const Turn turn(file_.number(), lock_is_stuck_ ? mcp::Clock::duration() : longest_wait_for_turn);
  lock_is_stuck_ = !turn.held();
  const off_t size = lseek(file_.number(), 0, SEEK_END);
  if (size > 0 && static_cast<std::size_t>(size) >= settings_.rotate_bytes) {
    if (!is_at_path() || (turn.held() && rotate())) return false;
  }
  const bool others_wrote = size != size_after_own_write_;
  if (others_wrote) in_company_until_ = mcp::Clock::now() + memory_of_company;
  // A writer that was killed can have left half a line, which must not swallow the next.
  if (others_wrote && turn.held() && ends_mid_line(file_.number(), size)) {
    write_whole("\n" + std::string(lines), size);
  } else {
    write_whole(lines, size);
  }
  return true;
}

void AuditFile::write_whole(std::string_view lines, off_t size) {
  const int file = file_.number();
  size_after_own_write_ = 0;
  // One write, or another's line could come between the parts.
  const ssize_t written = write(file, lines.data(), lines.size());
  if (written == std::ssize(lines)) {
    size_after_own_write_ = size + written;
    return;
  }
  if (written < 0) fail_to("write the audit log to", settings_.path);
  const off_t own_end = lseek(file, 0, SEEK_CUR);
  if (own_end == lseek(file, 0, SEEK_END)) std::ignore = ftruncate(file, own_end - written);
  fail_to("write the audit log to", settings_.path, ENOSPC);
}

bool AuditFile::rotate() const {
  // A link, such as /dev/stdout, stays where it is.
  std::error_code unknown;
  if (std::filesystem::is_symlink(settings_.path, unknown)) return false;
  for (Time time = time_now();; time += std::chrono::milliseconds(1)) {
    const std::string target = settings_.path + rotation_suffix(time);
    if (std::filesystem::exists(target, unknown)) continue;
    return std::rename(settings_.path.c_str(), target.c_str()) == 0;
  }
}

void AuditFile::delete_expired() {
  next_retention_check_ = mcp::Clock::now() + retention_check_interval;
  const std::int64_t oldest_kept =
      unix_ms(time_now()) / 1000 - std::int64_t{*settings_.retention_days} * 86'400;
  for (const std::string& file : rotated_files(settings_.path)) {
    struct stat status {};
    if (stat(file.c_str(), &status) == 0 && status.st_mtime < oldest_kept) unlink(file.c_str());
  }
}

}  // namespace autogate::store
