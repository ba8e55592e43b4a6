#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace autogate::mcp {

/// Counts how many of something each principal holds. Callable from any thread.
class Quota {
 public:
  /// Counts until it goes, which may be after the quota.
  using Share = std::shared_ptr<void>;

  /// Null if the principal already holds `limit`.
  [[nodiscard]] Share take(const std::string& principal, std::size_t limit);

 private:
  std::mutex mutex_;
  /// Each share is a further owner of its principal's entry.
  std::map<std::string, std::weak_ptr<void>> holders_;
};

}  // namespace autogate::mcp
