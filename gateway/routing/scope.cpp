#include "gateway/routing/scope.hpp"

#include "mcp/log.hpp"

namespace autogate::routing {
namespace {

mcp::Task<> announce_if_possible(std::shared_ptr<store::Store> store,
                                 store::Conversation conversation) {
  try {
    co_await store->conversations.announce(conversation);
  } catch (const store::Unavailable& error) {
    log::warn(std::string("the store is unavailable: ") + error.what());
  }
}

}  // namespace

void HealthBoard::up(const std::string& server) {
  const std::lock_guard lock(mutex_);
  ServerHealth& health = servers_[server];
  health.problem.clear();
  health.name = server;
  health.up = true;
}

void HealthBoard::offers(const std::string& server,
                         std::vector<std::shared_ptr<const policy::Tool>> tools) {
  up(server);
  const std::lock_guard lock(mutex_);
  servers_[server].offered = std::move(tools);
}

void HealthBoard::down(const std::string& server, const mcp::Error& problem) {
  const std::lock_guard lock(mutex_);
  ServerHealth& health = servers_[server];
  if (problem.origin == mcp::Error::Origin::peer && health.problem != problem.message) {
    log::warn("server " + server + " is unavailable: " + problem.message);
  }
  health = {.name = server, .problem = problem.message};
}

std::vector<ServerHealth> HealthBoard::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<ServerHealth> all;
  all.reserve(servers_.size());
  for (const auto& [name, health] : servers_) all.push_back(health);
  return all;
}

Worker::Worker(const mcp::Executor& on, const Hub::Parts& parts)
    : executor(on),
      http(std::make_shared<mcp::http::Client>(on)),
      gate(parts.store, http, parts.observer) {}

void Worker::announce(const std::shared_ptr<store::Store>& store,
                      const store::Conversation& conversation) {
  if (announced_ == conversation.id) return;
  announced_ = conversation.id;
  mcp::spawn(executor, announce_if_possible(store, conversation));
}

}  // namespace autogate::routing
