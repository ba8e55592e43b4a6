#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "gateway/store/background.hpp"
#include "gateway/store/records.hpp"

namespace autogate::store {

/// One timer for any number of coroutines that wait for records to change. It looks only at
/// revisions, so it reads nothing from the store, and it rests while nobody waits.
class ChangeWatcher {
 public:
  explicit ChangeWatcher(const Records& records) : records_(records) {}

  /// Raised once the revision of `key` is no longer `seen`.
  Task<mcp::Wake> wait(std::string key, std::optional<std::uint64_t> seen, mcp::Deadline deadline,
                       std::stop_token stop);

 private:
  struct Watch {
    std::string key;
    std::optional<std::uint64_t> seen;
    std::weak_ptr<Bell> bell;
  };

  void look_soon();
  void look();

  const Records& records_;
  std::mutex mutex_;
  std::vector<Watch> watches_;
  Background background_;
};

}  // namespace autogate::store
