#include "mcp/quota.hpp"

namespace autogate::mcp {

Quota::Share Quota::take(const std::string& principal, std::size_t limit) {
  const std::lock_guard lock(mutex_);
  std::weak_ptr<void>& held = holders_[principal];
  if (static_cast<std::size_t>(held.use_count()) >= limit) return nullptr;
  Share share = held.lock();
  if (!share) held = share = std::make_shared<char>();
  return share;
}

}  // namespace autogate::mcp
