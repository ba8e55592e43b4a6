#pragma once

#include <atomic>
#include <memory>
#include <unordered_set>
#include <vector>

#include <openssl/types.h>

#include "mcp/http/server.hpp"

namespace autogate::mcp::http::inbound {

class Connection;

/// What a server's connections share.
struct Site {
  struct Worker {
    Executor executor;
    std::unordered_set<Connection*> connections;  ///< Touched only on `executor`.
  };

  std::vector<Worker> workers;
  ServerOptions options;
  Handler handler;
  std::shared_ptr<SSL_CTX> tls;
  std::atomic<std::size_t> unfinished = 0;  ///< Requests that have begun to arrive.
  std::atomic<bool> draining = false;
};

}  // namespace autogate::mcp::http::inbound
