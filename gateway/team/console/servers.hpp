#pragma once

#include <memory>
#include <vector>

#include "gateway/routing/hub.hpp"
#include "gateway/team/console/http.hpp"

// The servers, and how the policy treats their tools.
namespace autogate::team::console {

using Health = std::vector<routing::ServerHealth>;

/// Each server of `settings`. One that `health` lacks is idle. No URL or command line is shown,
/// since those can hold secrets.
[[nodiscard]] Response list_servers(const config::Settings& settings, const Health& health);

/// Starts each server, lists its tools and stops it.
mcp::Task<Health> check_servers(std::shared_ptr<const config::Settings> settings);

/// What each local step says of the call in `body`. Nothing runs, and no model is asked.
mcp::Task<Response> try_call(std::shared_ptr<const config::Settings> settings, Health health,
                             mcp::Object body);

}  // namespace autogate::team::console
