#include "gateway/store/change_watcher.hpp"

namespace autogate::store {

Task<mcp::Wake> ChangeWatcher::wait(std::string key, std::optional<std::uint64_t> seen,
                                    mcp::Deadline deadline, std::stop_token stop) {
  const auto bell = std::make_shared<Bell>();
  {
    const std::lock_guard lock(mutex_);
    if (watches_.empty()) look_soon();
    watches_.push_back({.key = std::move(key), .seen = seen, .bell = bell});
  }
  co_return co_await bell->wait(deadline, std::move(stop));
}

void ChangeWatcher::look_soon() {
  background_.after(std::chrono::milliseconds(25), [this] { look(); });
}

void ChangeWatcher::look() {
  const std::lock_guard lock(mutex_);
  std::erase_if(watches_, [this](const Watch& watch) {
    const std::shared_ptr<Bell> bell = watch.bell.lock();
    if (bell && records_.revision(watch.key) == watch.seen) return false;
    if (bell) bell->ring();
    return true;
  });
  if (!watches_.empty()) look_soon();
}

}  // namespace autogate::store
