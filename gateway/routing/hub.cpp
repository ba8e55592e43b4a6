#include "gateway/routing/hub.hpp"

#include "gateway/routing/router.hpp"
#include "mcp/crypto.hpp"

namespace autogate::routing {
namespace {

constexpr std::size_t conversation_id_bytes = 8;

store::Conversation own_conversation(const mcp::Client& client, bool serving) {
  store::Conversation conversation{.principal = client.principal};
  if (!serving) {
    static const std::string of_process = mcp::to_hex(mcp::random_bytes(conversation_id_bytes));
    conversation.id = "stdio-" + of_process;
  } else if (!client.session.empty()) {
    // A digest, since the id is shown in logs and the session's own is half a credential.
    conversation.id =
        "http-" + mcp::to_hex(mcp::sha256(client.session).substr(0, conversation_id_bytes));
  } else {
    conversation.id = "stateless";
    conversation.transient = true;
  }
  return conversation;
}

mcp::Task<> release(std::shared_ptr<Worker> worker) {
  worker.reset();
  co_return;
}

}  // namespace

/// The routers that one executor runs. Touched only from that executor.
struct Hub::Lane {
  std::shared_ptr<Worker> worker;
  std::vector<std::weak_ptr<Router>> routers;
};

Hub::Hub(Parts parts) : commons_(std::make_shared<Commons>()) {
  commons_->parts = std::move(parts);
}

std::shared_ptr<Hub::Lane> Hub::lane_of(const mcp::Executor& executor) {
  const std::lock_guard lock(mutex_);
  for (const auto& [on, lane] : lanes_) {
    if (on == executor) return lane;
  }
  const auto lane = std::make_shared<Lane>();
  lane->worker = std::make_shared<Worker>(executor, commons_->parts);
  return lanes_.emplace_back(executor, lane).second;
}

mcp::ServiceFactory Hub::factory() {
  return [this](const mcp::Executor& executor, mcp::Client client) {
    if (client.principal.empty()) client.principal = gate::local_principal;
    const std::shared_ptr<Lane> lane = lane_of(executor);
    const bool serving = commons_->parts.settings(client)->serving;
    store::Conversation conversation = own_conversation(client, serving);
    if (!serving) lane->worker->announce(commons_->parts.store, conversation);
    auto router = std::make_shared<Router>(std::make_shared<const Scope>(
        Scope{commons_, lane->worker, std::move(client), std::move(conversation)}));

    // Swept only when the list is about to grow, which keeps the cost per session constant.
    if (lane->routers.size() == lane->routers.capacity()) {
      std::erase_if(lane->routers, [](const auto& earlier) { return earlier.expired(); });
    }
    lane->routers.push_back(router);
    return router;
  };
}

std::vector<ServerHealth> Hub::health() const { return commons_->health.all(); }

void Hub::settings_changed() {
  const std::lock_guard lock(mutex_);
  for (const auto& [executor, lane] : lanes_) {
    mcp::post(executor, [executor = executor, lane = lane, commons = commons_] {
      for (const std::weak_ptr<Router>& held : lane->routers) {
        if (const auto router = held.lock()) router->follow_settings();
      }
      mcp::spawn(executor, commons->shared_servers.close_unused());
    });
  }
}

mcp::Task<> Hub::close() {
  co_await commons_->shared_servers.close_unused();
  decltype(lanes_) lanes;
  {
    const std::lock_guard lock(mutex_);
    lanes.swap(lanes_);
  }
  for (const auto& [executor, lane] : lanes) {
    co_await mcp::run_on(executor, release(std::move(lane->worker)));
  }
  co_await commons_->parts.store->conversations.flush();
}

}  // namespace autogate::routing
