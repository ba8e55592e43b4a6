#pragma once

#include "gateway/routing/backend.hpp"

namespace autogate::routing {

/// One request on its way from a client to that client's servers.
struct Passage {
  std::shared_ptr<const Scope> scope;
  std::shared_ptr<const config::Settings> settings;
  std::shared_ptr<const std::vector<std::shared_ptr<Backend>>> backends;
  mcp::Request request;
  std::shared_ptr<mcp::Caller> caller;
  std::stop_token stop;

  /// The server whose names pass unchanged, if the client sees just that one.
  [[nodiscard]] Backend* lone_backend() const {
    const bool lone = backends->size() == 1 && !backends->front()->shelf().naming.prefixes();
    return lone ? backends->front().get() : nullptr;
  }

  /// Gives the request up.
  [[nodiscard]] mcp::Task<mcp::Reply> forward_to(Backend& backend) {
    return backend.forward(std::move(request), caller, stop);
  }
};

[[nodiscard]] inline mcp::Error bad_params(std::string message) {
  return {.code = mcp::error_code::invalid_params, .message = std::move(message)};
}

}  // namespace autogate::routing
