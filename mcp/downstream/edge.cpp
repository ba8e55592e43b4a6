#include "mcp/downstream/edge.hpp"

#include <algorithm>

#include "mcp/log.hpp"

namespace autogate::mcp::downstream {

bool Outlet::notify(const Notification& notification) {
  constexpr std::size_t most_unread = std::size_t{8} << 20U;
  // A missed change leaves the client's lists stale, so chatter must not crowd it out.
  const bool is_change = notification.method.ends_with("/list_changed");
  unread_notifications_ = std::min(unread_notifications_, backlog());
  if (unread_notifications_ > (is_change ? 2 * most_unread : most_unread)) {
    if (!std::exchange(has_dropped_, true)) {
      log::warn("dropping notifications for a client that has left 8 MiB of them unread");
    }
    return true;
  }
  const std::string message = write_notification(notification);
  unread_notifications_ += message.size();
  return send(message);
}

Task<> close_service(std::shared_ptr<Service> service) { co_await service->close(); }

}  // namespace autogate::mcp::downstream
