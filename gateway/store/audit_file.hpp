#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "config/settings.hpp"
#include "gateway/store/disk.hpp"
#include "mcp/async.hpp"

namespace autogate::store {

/// The files that `path` has been rotated to, oldest first.
[[nodiscard]] std::vector<std::string> rotated_files(const std::string& path);

/// Writes all of `lines` to a pipe, a terminal or the like. Throws Unavailable.
void write_to_stream(int descriptor, std::string_view lines, const std::string& name);

/// Appends to a file that other processes append to as well, and rotates it. For one thread at a
/// time. Writers take turns by `flock`, so that a rotation or the repair of a short write never
/// costs another's line.
class AuditFile {
 public:
  explicit AuditFile(config::Audit settings) : settings_(std::move(settings)) {}

  /// Writes all of `lines` or none of them. Throws Unavailable.
  void append(std::string_view lines);

 private:
  void open();
  [[nodiscard]] bool is_at_path() const;
  [[nodiscard]] bool may_skip_turn(mcp::Clock::time_point now) const;
  /// False if the file was full, and has been rotated instead.
  bool append_in_turn(std::string_view lines);
  void write_whole(std::string_view lines, off_t size);
  [[nodiscard]] bool rotate() const;
  void delete_expired();

  config::Audit settings_;
  mcp::Descriptor file_;
  dev_t device_ = 0;
  ino_t inode_ = 0;
  bool is_regular_ = false;
  off_t size_after_own_write_ = 0;  ///< Zero if there was none, or it failed.
  mcp::Deadline in_company_until_;
  mcp::Deadline next_path_check_;
  mcp::Deadline next_retention_check_;
  bool lock_is_stuck_ = false;
};

}  // namespace autogate::store
