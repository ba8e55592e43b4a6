#pragma once

#include "mcp/downstream/shared_state.hpp"
#include "mcp/http/server.hpp"
#include "mcp/service.hpp"

namespace autogate::mcp {

/// Who sent a request, and which endpoint its path names.
struct Visitor {
  std::string principal;
  std::vector<std::string> groups;
  std::string endpoint;
};

/// Streamable HTTP in both eras, and HTTP+SSE. Callable from any of `workers`; each session lives
/// on one of them, and its connections are moved there, so `workers` must be the server's.
class HttpEndpoint {
 public:
  HttpEndpoint(const std::vector<Executor>& workers, ServiceFactory factory,
               std::shared_ptr<SharedState> shared, Limits limits,
               std::size_t sessions_per_principal);
  ~HttpEndpoint();

  /// For `/mcp` and `/mcp/SERVER`.
  Task<> serve(http::Exchange& exchange, Visitor visitor);
  /// For `/sse` and `/sse/SERVER`.
  Task<> serve_legacy(http::Exchange& exchange, Visitor visitor);

  /// Ends the streams that wait for nothing, so that a drain can finish.
  Task<> end_idle_streams();
  /// Closes every service.
  Task<> close();

 private:
  class Router;
  std::shared_ptr<Router> router_;
};

}  // namespace autogate::mcp
