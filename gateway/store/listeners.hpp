#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace autogate::store {

/// This process's receivers of broadcasts. Callable from any thread.
class Listeners {
 public:
  void add(std::function<void(std::string)> listener) {
    const std::lock_guard lock(mutex_);
    listeners_.push_back(std::move(listener));
  }

  void tell(const std::string& message) {
    std::unique_lock lock(mutex_);
    const auto listeners = listeners_;
    lock.unlock();
    for (const auto& listener : listeners) listener(message);
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void(std::string)>> listeners_;
};

}  // namespace autogate::store
