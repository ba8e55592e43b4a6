#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "mcp/downstream/edge.hpp"

namespace autogate::mcp::downstream {

/// Stands for a stateless client outside any request: it hands changes to the client's
/// `subscriptions/listen` streams, and keeps its roots for servers that want them.
class Subscriptions final : public Caller, public std::enable_shared_from_this<Subscriptions> {
 public:
  void notify(Notification notification) override;
  Task<Reply> ask(Request request, std::stop_token stop) override;

  /// Runs until `stop` or `end`. The reply is the one that ends the stream.
  Task<Reply> listen(std::shared_ptr<Service> service, RequestMessage message,
                     std::shared_ptr<Outlet> outlet, std::stop_token stop);
  void end() { ended_.raise(); }

  /// A server asked for the roots when the client could not be asked. True once.
  bool take_wish_for_roots() { return !roots_ && std::exchange(roots_wanted_, false); }
  /// Has the servers ask again, and gives them a moment to do so.
  Task<> supply_roots(std::shared_ptr<Service> service, Json roots, std::stop_token stop);

 private:
  struct Listener {
    Json id;
    std::shared_ptr<Outlet> outlet;
    std::set<std::string> methods;
    std::set<std::string> uris;

    [[nodiscard]] bool wants(const Notification& notification) const;
    void send(Notification notification) const;
  };

  Task<Object> grant(std::shared_ptr<Service> service, std::shared_ptr<Listener> listener,
                     Object wanted, Object capabilities, std::stop_token stop);
  Task<bool> tell_service(std::shared_ptr<Service> service, std::string method, std::string uri,
                          std::stop_token stop);
  Task<> release(std::shared_ptr<Service> service, std::shared_ptr<Listener> listener,
                 std::shared_ptr<Subscriptions> keep_alive);

  std::set<std::shared_ptr<Listener>> listeners_;
  std::map<std::string, std::size_t> watchers_;  ///< By URI.
  Signal ended_;
  std::optional<Json> roots_;
  bool roots_wanted_ = false;
  Signal roots_fetched_;
};

}  // namespace autogate::mcp::downstream
