#pragma once

#include "gateway/routing/hub.hpp"
#include "gateway/team/console.hpp"
#include "gateway/team/identities.hpp"
#include "gateway/team/live_settings.hpp"
#include "gateway/team/metrics.hpp"
#include "mcp/downstream/http_endpoint.hpp"

namespace autogate::team {

/// Takes each HTTP request of `serve` to the part that answers it, with its credentials checked.
struct Routes {
  /// Callable from any worker.
  mcp::Task<> handle(mcp::http::Exchange& exchange) const;

  const LiveSettings& settings;
  Identities& identities;
  store::Store& store;
  const routing::Hub& hub;
  mcp::HttpEndpoint& endpoint;
  Console& console;
  Metrics& metrics;
};

}  // namespace autogate::team
