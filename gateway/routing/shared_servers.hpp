#pragma once

#include <map>
#include <mutex>

#include "mcp/upstream/upstream.hpp"

namespace autogate::routing {

/// The servers whose entry says `shared`: one link for all the clients whose settings for it are
/// the same. Callable from any executor.
class SharedServers {
 public:
  /// One client's view of the server, which is started if need be. Closing it leaves the server on.
  [[nodiscard]] std::shared_ptr<mcp::Service> join(const mcp::Executor& executor,
                                                   std::shared_ptr<mcp::http::Client> http,
                                                   mcp::UpstreamOptions options,
                                                   std::shared_ptr<mcp::Caller> standing);

  /// Stops the servers that no client is using.
  mcp::Task<> close_unused();

 private:
  class Server;
  class Seat;

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Server>> servers_;
};

}  // namespace autogate::routing
