#pragma once

#include <memory>
#include <string>

#include "mcp/downstream/shared_state.hpp"
#include "mcp/message.hpp"

// What the parts of the client edge have in common.
namespace autogate::mcp::downstream {

struct Edge {
  ServiceFactory factory;
  std::shared_ptr<SharedState> shared;
  Limits limits;
};

/// Takes notifications and questions to a client.
class Outlet {
 public:
  virtual ~Outlet() = default;

  /// False if the client cannot be reached this way.
  virtual bool send(std::string_view message) = 0;
  /// The same, but a client that is far behind with reading them misses it.
  bool notify(const Notification& notification);

 private:
  /// The bytes that have been sent and not yet taken.
  [[nodiscard]] virtual std::size_t backlog() const = 0;

  std::size_t unread_notifications_ = 0;  ///< In bytes, at most.
  bool has_dropped_ = false;
};

/// Keeps `service` alive until it has closed.
Task<> close_service(std::shared_ptr<Service> service);

/// A written response. A cancelled request has none.
struct Answer {
  std::string text;
  int error_code = 0;
};

[[nodiscard]] inline Answer refusal(const Json& id, const Error& error) {
  return {write_error(id, error), error.code};
}

[[nodiscard]] inline Error too_many_requests(const Limits& limits) {
  return {error_code::internal, "Too many requests: the limit is " +
                                    std::to_string(limits.pending_requests) + " pending calls"};
}

[[nodiscard]] inline Error error_from(const std::exception& failure) {
  return {error_code::internal, std::string("autogate: ") + failure.what()};
}

}  // namespace autogate::mcp::downstream
