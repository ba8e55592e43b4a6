#include "gateway/store/reading/reader.hpp"

#include <algorithm>
#include <ranges>

#include <fcntl.h>
#include <sys/stat.h>

#include "gateway/store/audit_file.hpp"

namespace autogate::store {
namespace {

constexpr off_t block_bytes = off_t{256} << 10U;

mcp::Descriptor open_to_read(const std::string& path) {
  mcp::Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open() && errno != ENOENT) fail_to("read the audit log", path);
  return file;
}

/// All zero for a file that is not open.
struct stat status_of(const mcp::Descriptor& file) {
  struct stat status {};
  fstat(file.number(), &status);
  return status;
}

bool is_same_file(const mcp::Descriptor& one, const mcp::Descriptor& other) {
  return one.is_open() && status_of(one).st_ino == status_of(other).st_ino;
}

bool ended_too_early(const mcp::Descriptor& file, const AuditFilter& filter) {
  return filter.is_too_old(iso_time(from_unix_ms((status_of(file).st_mtime + 2) * 1000)));
}

/// The log's files at one moment, even if it rotates while they are being listed.
struct LogFiles {
  explicit LogFiles(const std::string& path)
      : current(open_to_read(path)), rotated(rotated_files(path)) {
    if (is_same_file(current, open_to_read(path))) return;
    const auto is_current = [this](const std::string& name) {
      return is_same_file(current, open_to_read(name));
    };
    rotated.erase(std::ranges::find_if(rotated, is_current), rotated.end());
  }

  mcp::Descriptor current;
  std::vector<std::string> rotated;
};

std::string_view read_block(const mcp::Descriptor& file, off_t offset, off_t size,
                            std::string& buffer) {
  buffer.resize(static_cast<std::size_t>(size));
  const ssize_t count = pread(file.number(), buffer.data(), buffer.size(), offset);
  if (count < 0) fail_to("read", "the audit log");
  return {buffer.data(), static_cast<std::size_t>(count)};
}

/// `lines` ends in a line feed.
void visit_matches(std::string_view lines, const AuditFilter& filter,
                   const AuditFollower::Visitor& visit) {
  if (!filter.may_match_in(lines)) return;
  while (!lines.empty()) {
    const std::size_t length = lines.find('\n');
    const std::optional<AuditLine> line = AuditLine::scan(lines.substr(0, length));
    if (line && filter.matches(*line)) visit(*line);
    lines.remove_prefix(length + 1);
  }
}

/// Returns the offset behind the last whole line.
off_t read_forward(const mcp::Descriptor& file, off_t offset, const AuditFilter& filter,
                   const AuditFollower::Visitor& visit) {
  const off_t end = status_of(file).st_size;
  if (end < offset) offset = 0;  // Somebody has emptied it.
  std::string buffer;
  for (off_t size = block_bytes; offset < end;) {
    const std::string_view block = read_block(file, offset, std::min(size, end - offset), buffer);
    const std::string_view lines = block.substr(0, block.rfind('\n') + 1);
    if (lines.empty() && size >= end - offset) break;
    size = lines.empty() ? size * 2 : block_bytes;
    visit_matches(lines, filter, visit);
    offset += std::ssize(lines);
  }
  return offset;
}

class BackwardSearch {
 public:
  BackwardSearch(const AuditFilter& filter, std::size_t most)
      : filter_(filter), most_(most), done_(most == 0) {}

  /// Returns the offset behind the current file's last whole line.
  off_t search(const LogFiles& files) {
    const off_t end = search(files.current);
    for (const std::string& name : std::views::reverse(files.rotated)) {
      if (!done_) search(open_to_read(name));
    }
    return end;
  }

  std::vector<std::string> found;

 private:
  off_t search(const mcp::Descriptor& file) {
    std::optional<off_t> whole_end;
    for (off_t end = status_of(file).st_size, size = block_bytes; end > 0;) {
      const off_t start = std::max<off_t>(end - size, 0);
      const std::string_view block = read_block(file, start, end - start, buffer_);
      // What comes before the first line feed may be the end of a longer line.
      const std::size_t first = start == 0 ? 0 : block.find('\n') + 1;
      const std::size_t last = block.rfind('\n') + 1;
      if (first == last && start > 0) {
        size *= 2;
        continue;
      }
      if (!whole_end) whole_end = start + static_cast<off_t>(last);
      search_lines(block.substr(first, last - first));
      end = done_ ? 0 : start + static_cast<off_t>(first);
      size = block_bytes;
    }
    return whole_end.value_or(0);
  }

  void search_lines(std::string_view lines) {
    std::vector<AuditLine> matches;
    visit_matches(lines, filter_, [&matches](const AuditLine& line) { matches.push_back(line); });
    for (const AuditLine& line : std::views::reverse(matches)) {
      if (done_) return;
      found.emplace_back(line.whole);
      done_ = found.size() == most_;
    }
    const std::optional<AuditLine> oldest = AuditLine::scan(lines.substr(0, lines.find('\n')));
    const bool has_call = filter_.is_for_one_call() && !matches.empty() && matches[0].is_decision();
    done_ = done_ || has_call || (oldest && filter_.is_too_old(oldest->time));
  }

  const AuditFilter& filter_;
  std::size_t most_;
  bool done_;
  std::string buffer_;
};

}  // namespace

std::vector<std::string> newest_lines(const std::string& path, const AuditFilter& filter,
                                      std::size_t most) {
  return AuditFollower(path, filter).skip_to_end(most);
}

void AuditFollower::read_on(const Visitor& visit) {
  LogFiles files(path_);
  // Once a newer file exists, nothing more is written to this one.
  offset_ = read_forward(file_, offset_, filter_, visit);
  if (is_same_file(file_, files.current)) return;

  for (const std::string& name : files.rotated) {
    if (name <= last_rotated_) continue;
    const mcp::Descriptor file = open_to_read(name);
    if (!is_same_file(file_, file) && !ended_too_early(file, filter_)) {
      read_forward(file, 0, filter_, visit);
    }
    last_rotated_ = name;
  }
  if (!files.current.is_open()) return;
  file_ = std::move(files.current);
  offset_ = read_forward(file_, 0, filter_, visit);
}

std::vector<std::string> AuditFollower::skip_to_end(std::size_t most) {
  LogFiles files(path_);
  BackwardSearch search(filter_, most);
  offset_ = search.search(files);
  file_ = std::move(files.current);
  if (!files.rotated.empty()) last_rotated_ = files.rotated.back();
  return std::move(search.found);
}

}  // namespace autogate::store
