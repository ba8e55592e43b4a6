#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "gateway/store/background.hpp"
#include "gateway/store/redis/address.hpp"
#include "gateway/store/redis/protocol.hpp"

namespace autogate::store::redis {

/// A pipelined connection that comes back by itself. Its public functions are callable from any
/// thread; all else happens on `background`, which must stop before this is destroyed.
class Link {
 public:
  struct Role {
    Command greeting;  ///< Sent on each new connection, after signing in.
    /// Gets the greeting's reply, and throws Unavailable to refuse the server.
    std::function<void(const Reply&)> greeted;
    /// For a link that subscribes: gets each message.
    std::function<void(const std::string&)> notified;
  };

  Link(Background& background, mcp::Result<Address> address, std::string ca_file, Role role);

  void start();
  [[nodiscard]] bool is_up() const { return up_; }

  /// Throws Unavailable: at once while Redis is known to be away, and for an error reply. A command
  /// is never sent twice.
  mcp::Task<Reply> send(Command command);

 private:
  struct Request;
  struct Connection;

  void submit(std::shared_ptr<Request> request);
  mcp::Task<> keep_up();
  mcp::Task<> sign_in(std::shared_ptr<Connection> connection);
  mcp::Task<> deliver_replies(std::shared_ptr<Connection> connection);
  void came_up(const std::shared_ptr<Connection>& connection);
  void went_down(Connection& connection, const std::string& cause);

  Background& background_;
  const mcp::Result<Address> address_;
  const std::string ca_file_;
  const Role role_;
  std::once_flag started_;
  std::atomic<bool> up_ = false;

  std::weak_ptr<Connection> connection_;
  std::vector<std::shared_ptr<Request>> early_;  ///< Wait for the first attempt to connect.
  std::string problem_;                          ///< Why the last connection failed.
};

}  // namespace autogate::store::redis
