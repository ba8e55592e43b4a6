#include "gateway/routing/shared_servers.hpp"

#include <set>

#include "gateway/routing/connection.hpp"

namespace autogate::routing {
namespace {

using Errand = std::function<mcp::Task<mcp::Reply>(std::stop_token)>;

mcp::Task<> run_errand(Errand errand, std::stop_token stop, mcp::Reply& reply) {
  reply = co_await errand(std::move(stop));
}

/// Runs `errand` on the executor `there`, where it also hears of `stop`.
mcp::Task<mcp::Reply> across(mcp::Executor there, Errand errand, std::stop_token stop) {
  std::stop_source relayed;
  if (stop.stop_requested()) relayed.request_stop();
  const std::stop_callback relay(
      stop, [&] { mcp::post(there, [relayed = relayed] { relayed.request_stop(); }); });
  mcp::Reply reply;
  co_await mcp::run_on(there, run_errand(std::move(errand), relayed.get_token(), reply));
  co_return reply;
}

/// A caller that may be used from another executor than its own.
class DistantCaller : public mcp::Caller {
 public:
  DistantCaller(mcp::Executor home, std::shared_ptr<mcp::Caller> caller)
      : home_(std::move(home)), caller_(std::move(caller)) {}
  ~DistantCaller() override {
    mcp::post(home_, [released_at_home = std::move(caller_)] {});
  }

  void notify(mcp::Notification notification) override {
    mcp::post(home_, [caller = caller_, notification = std::move(notification)] {
      caller->notify(notification);
    });
  }

  mcp::Task<mcp::Reply> ask(mcp::Request request, std::stop_token stop) override {
    Errand errand = [caller = caller_, request = std::move(request)](std::stop_token there) {
      return caller->ask(request, std::move(there));
    };
    return across(home_, std::move(errand), std::move(stop));
  }

 private:
  mcp::Executor home_;
  std::shared_ptr<mcp::Caller> caller_;
};

/// Hears what a shared server says outside any call, and passes on what concerns each client.
class Audience : public Unattended {
 public:
  using Listener = std::shared_ptr<mcp::Caller>;

  void notify(mcp::Notification notification) override {
    const bool for_all = notification.method.ends_with("/list_changed");
    if (!for_all && notification.method != "notifications/resources/updated") return;
    const std::string uri = notification.params.string_at("uri").value_or("");
    const auto covers = [&uri](const std::string& watched) { return uri.starts_with(watched); };
    const std::lock_guard lock(mutex_);
    for (const auto& [listener, watched] : listeners_) {
      if (for_all || std::ranges::any_of(watched, covers)) listener->notify(notification);
    }
  }

  void add(const Listener& listener) {
    const std::lock_guard lock(mutex_);
    listeners_[listener];
  }

  void remove(const Listener& listener) {
    const std::lock_guard lock(mutex_);
    listeners_.erase(listener);
  }

  /// Returns whether any listener watches `uri` afterwards.
  bool set_watching(const Listener& listener, const std::string& uri, bool watches) {
    const std::lock_guard lock(mutex_);
    if (const auto own = listeners_.find(listener); own != listeners_.end()) {
      own->second.erase(uri);
      if (watches) own->second.insert(uri);
    }
    return std::ranges::any_of(listeners_,
                               [&uri](const auto& it) { return it.second.contains(uri); });
  }

  [[nodiscard]] bool empty() {
    const std::lock_guard lock(mutex_);
    return listeners_.empty();
  }

 private:
  std::mutex mutex_;
  std::map<Listener, std::set<std::string>> listeners_;
};

}  // namespace

class SharedServers::Server {
 public:
  mcp::Executor home;
  std::shared_ptr<Audience> audience = std::make_shared<Audience>();
  std::shared_ptr<mcp::Service> upstream;  ///< Touched only at `home`.

  mcp::Task<> close_at_home() {
    const std::shared_ptr<mcp::Service> last = std::move(upstream);
    co_await last->close();
  }
};

class SharedServers::Seat : public mcp::Service {
 public:
  Seat(const mcp::Executor& executor, std::shared_ptr<Server> server,
       std::shared_ptr<mcp::Caller> standing)
      : executor_(executor),
        server_(std::move(server)),
        listener_(std::make_shared<DistantCaller>(executor, std::move(standing))) {
    server_->audience->add(listener_);
  }
  ~Seat() override { server_->audience->remove(listener_); }

  mcp::Task<mcp::Reply> describe(std::stop_token stop) override {
    return visit([](mcp::Service& upstream,
                    std::stop_token there) { return upstream.describe(std::move(there)); },
                 std::move(stop));
  }

  mcp::Task<mcp::Reply> handle(mcp::Request request, std::shared_ptr<mcp::Caller> caller,
                               std::stop_token stop) override {
    if (!concerns_server(request)) co_return empty_success();
    caller = std::make_shared<DistantCaller>(executor_, std::move(caller));
    auto send = [&](mcp::Service& upstream, std::stop_token there) {
      return upstream.handle(std::move(request), std::move(caller), std::move(there));
    };
    co_return co_await visit(send, std::move(stop));
  }

  void notify(mcp::Notification /*one_clients_news*/) override {}

  mcp::Task<> close() override {
    server_->audience->remove(listener_);
    co_return;
  }

 private:
  using Visit = std::function<mcp::Task<mcp::Reply>(mcp::Service&, std::stop_token)>;

  static mcp::Task<mcp::Reply> visit_at_home(std::shared_ptr<Server> server, Visit work,
                                             std::stop_token stop) {
    const std::shared_ptr<mcp::Service> upstream = server->upstream;
    if (upstream) co_return co_await work(*upstream, std::move(stop));
    co_return mcp::Error{.message = "the server has been stopped",
                         .origin = mcp::Error::Origin::not_sent};
  }

  mcp::Task<mcp::Reply> visit(Visit work, std::stop_token stop) {
    Errand errand = [server = server_, work = std::move(work)](std::stop_token there) {
      return visit_at_home(server, work, std::move(there));
    };
    return across(server_->home, std::move(errand), std::move(stop));
  }

  /// One client may not change what the others get.
  bool concerns_server(const mcp::Request& request) {
    const bool subscribes = request.method == "resources/subscribe";
    if (!subscribes && request.method != "resources/unsubscribe") {
      return request.method != "logging/setLevel";
    }
    const std::string uri = request.params.string_at("uri").value_or("");
    return server_->audience->set_watching(listener_, uri, subscribes) == subscribes;
  }

  mcp::Executor executor_;
  std::shared_ptr<Server> server_;
  Audience::Listener listener_;
};

std::shared_ptr<mcp::Service> SharedServers::join(const mcp::Executor& executor,
                                                  std::shared_ptr<mcp::http::Client> http,
                                                  mcp::UpstreamOptions options,
                                                  std::shared_ptr<mcp::Caller> standing) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Server>& server = servers_[connection_key(options)];
  if (!server) {
    // Not roots, which are one client's own.
    const boost::json::object none;
    const boost::json::object relayed{{"elicitation", {{"form", none}, {"url", none}}},
                                      {"sampling", none}};
    server = std::make_shared<Server>();
    server->home = executor;
    server->upstream = mcp::make_upstream(executor, std::move(http), std::move(options),
                                          own_profile(relayed), server->audience);
  }
  return std::make_shared<Seat>(executor, server, std::move(standing));
}

mcp::Task<> SharedServers::close_unused() {
  std::vector<std::shared_ptr<Server>> unused;
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(servers_, [&unused](const auto& entry) {
      const bool idle = entry.second->audience->empty();
      if (idle) unused.push_back(entry.second);
      return idle;
    });
  }
  std::vector<mcp::Task<>> closings;
  closings.reserve(unused.size());
  for (const auto& server : unused) {
    closings.push_back(mcp::run_on(server->home, server->close_at_home()));
  }
  co_await mcp::all_of(std::move(closings));
}

}  // namespace autogate::routing
