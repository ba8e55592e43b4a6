#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/load.hpp"
#include "gateway/routing/ties.hpp"
#include "mcp/platform.hpp"

// What hooks and gateways tell each other, and its form in the store.
namespace autogate::clients {

/// A gateway's word to the hooks: this server is behind me.
struct GatedServer {
  std::string name;
  config::Overrides options;  ///< Of the gateway's command line.
  std::vector<routing::OfferedTool> tools;
  mcp::platform::ProcessInfo gateway;
};

/// A hook's word to the gateway: this call is on its way.
struct ExpectedCall {
  std::string conversation;
  std::string fingerprint;  ///< Of the call that `approval` or `cleared_as` is for.
  std::string approval;
  std::string cleared_as;
  std::string projection;  ///< For the audit log, should the answer be no.
};

[[nodiscard]] std::string write_gated_server(const GatedServer& server);
/// Empty if its gateway has ended: another program may have taken the name since.
[[nodiscard]] std::optional<GatedServer> read_gated_server(const std::string& record);

[[nodiscard]] std::string write_expected_call(const ExpectedCall& call);
[[nodiscard]] ExpectedCall read_expected_call(const std::string& record);

}  // namespace autogate::clients
