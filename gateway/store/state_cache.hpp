#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "gateway/store/conversations.hpp"

namespace autogate::store {

struct KnownState {
  ConversationState state;
  std::optional<std::uint64_t> revision;  ///< From before it was read.
  mcp::Clock::time_point read_at;
};

/// The states that were used last, by key. Callable from any thread.
class StateCache {
 public:
  [[nodiscard]] std::optional<KnownState> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    if (const auto found = recent_.find(key); found != recent_.end()) return found->second;
    const auto found = older_.find(key);
    return found == older_.end() ? std::nullopt : std::optional(found->second);
  }

  void keep(const std::string& key, KnownState known) {
    const std::lock_guard lock(mutex_);
    if (recent_.size() >= generation_size) older_ = std::exchange(recent_, {});
    recent_.insert_or_assign(key, std::move(known));
  }

 private:
  static constexpr std::size_t generation_size = 2048;

  std::mutex mutex_;
  std::unordered_map<std::string, KnownState> recent_;
  std::unordered_map<std::string, KnownState> older_;
};

}  // namespace autogate::store
