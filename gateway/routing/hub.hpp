#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "gateway/gate/gate.hpp"
#include "gateway/routing/ties.hpp"
#include "mcp/downstream/shared_state.hpp"
#include "mcp/upstream/upstream.hpp"

namespace autogate::routing {

struct ServerHealth {
  std::string name;
  bool up = false;
  std::string problem;
  std::vector<std::shared_ptr<const policy::Tool>> offered;
};

struct Commons;

/// Makes each client's gated view of the servers. One per process, callable from any executor.
class Hub {
 public:
  struct Parts {
    /// The settings in force for a client. Asked on every request, from any thread.
    std::function<std::shared_ptr<const config::Settings>(const mcp::Client&)> settings;
    std::shared_ptr<store::Store> store;
    gate::Gate::Observer observer;
    std::shared_ptr<Ties> ties;
  };

  explicit Hub(Parts parts);

  /// The hub outlives it.
  [[nodiscard]] mcp::ServiceFactory factory();
  /// Of each server that a client has reached for.
  [[nodiscard]] std::vector<ServerHealth> health() const;
  /// Tells every client that the settings have changed, and with them perhaps the lists.
  void settings_changed();
  /// Stops the shared servers and writes what is batched. Call while the executors still run.
  mcp::Task<> close();

 private:
  struct Lane;

  [[nodiscard]] std::shared_ptr<Lane> lane_of(const mcp::Executor& executor);

  std::shared_ptr<Commons> commons_;
  std::mutex mutex_;
  std::vector<std::pair<mcp::Executor, std::shared_ptr<Lane>>> lanes_;
};

[[nodiscard]] std::shared_ptr<mcp::SharedState> shared_state(std::shared_ptr<store::Store> store);
[[nodiscard]] mcp::Limits limits_of(const config::Settings& settings);
[[nodiscard]] mcp::UpstreamOptions upstream_options(const config::Settings& settings,
                                                    const config::Server& server);

/// Starts a server, lists its tools and stops it, for commands that inspect the set-up.
mcp::Task<mcp::Result<std::vector<OfferedTool>>> survey(
    std::shared_ptr<const config::Settings> settings, config::Server server);

}  // namespace autogate::routing
