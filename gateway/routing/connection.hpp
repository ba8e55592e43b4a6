#pragma once

#include "gateway/routing/hub.hpp"

namespace autogate::routing {

/// Equal for options under which the same link would do.
[[nodiscard]] std::string connection_key(const mcp::UpstreamOptions& options);

/// How the gateway introduces itself when it speaks for no single client.
[[nodiscard]] mcp::ClientProfile own_profile(const boost::json::object& capabilities);
[[nodiscard]] mcp::Json own_info();

/// Tasks are relayed only over a link that one session has to itself.
[[nodiscard]] mcp::Json without_tasks(const mcp::Json& capabilities);

[[nodiscard]] mcp::Reply empty_success();

/// A client that cannot be asked anything.
class Unattended : public mcp::Caller {
 public:
  void notify(mcp::Notification /*notification*/) override {}
  mcp::Task<mcp::Reply> ask(mcp::Request request, std::stop_token stop) override;
};

}  // namespace autogate::routing
