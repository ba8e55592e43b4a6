#pragma once

#include <functional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "gateway/store/reading/filter.hpp"
#include "mcp/descriptor.hpp"

// Reading the audit log, rotated files included, in a fixed amount of memory. Lines that are not
// whole are passed over. A log that does not exist is empty; other failures throw Unavailable.
namespace autogate::store {

/// The newest `most` lines that match, newest first. It reads from the end, and no further than it
/// must.
[[nodiscard]] std::vector<std::string> newest_lines(const std::string& path,
                                                    const AuditFilter& filter, std::size_t most);

/// Reads from the start, and then on from where it has stopped, however often the log rotates.
class AuditFollower {
 public:
  using Visitor = std::function<void(const AuditLine&)>;

  AuditFollower(std::string path, AuditFilter filter)
      : path_(std::move(path)), filter_(std::move(filter)) {}

  /// Visits the matching lines that it has not visited yet, oldest first.
  void read_on(const Visitor& visit);
  /// Passes over all that is there now, and returns the newest `most` matches of it, newest first.
  std::vector<std::string> skip_to_end(std::size_t most);

 private:
  std::string path_;
  AuditFilter filter_;
  mcp::Descriptor file_;
  off_t offset_ = 0;
  std::string last_rotated_;  ///< The newest file that had been rotated before `file_`.
};

}  // namespace autogate::store
