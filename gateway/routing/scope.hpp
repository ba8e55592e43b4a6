#pragma once

#include <mutex>

#include "gateway/routing/catalogue_pool.hpp"
#include "gateway/routing/hub.hpp"
#include "gateway/routing/shared_servers.hpp"
#include "mcp/quota.hpp"

namespace autogate::routing {

/// The last that was seen of each server. Callable from any thread.
class HealthBoard {
 public:
  void up(const std::string& server);
  void offers(const std::string& server, std::vector<std::shared_ptr<const policy::Tool>> tools);
  /// Logs an error of the server's own making, once. The link logs its losses itself.
  void down(const std::string& server, const mcp::Error& problem);
  [[nodiscard]] std::vector<ServerHealth> all() const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, ServerHealth> servers_;
};

/// What all the clients of a process share.
struct Commons {
  Hub::Parts parts;
  HealthBoard health;
  SharedServers shared_servers;
  mcp::Quota private_processes;
};

/// What the clients on one executor share.
class Worker {
 public:
  Worker(const mcp::Executor& on, const Hub::Parts& parts);

  /// On stdio: lets `autogate mode` find the conversation that this process is serving.
  void announce(const std::shared_ptr<store::Store>& store,
                const store::Conversation& conversation);

  mcp::Executor executor;
  std::shared_ptr<mcp::http::Client> http;
  gate::Gate gate;
  CataloguePool catalogues;

 private:
  std::string announced_;
};

/// What one client's requests are served with.
struct Scope {
  std::shared_ptr<Commons> commons;
  std::shared_ptr<Worker> worker;
  mcp::Client client;
  store::Conversation conversation;  ///< Of calls that are tied to no other.

  [[nodiscard]] store::Store& store() const { return *commons->parts.store; }
};

}  // namespace autogate::routing
