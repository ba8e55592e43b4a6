#pragma once

#include "gateway/clients/hook/event.hpp"
#include "gateway/clients/noticeboard.hpp"

// Which tool a hook's event is about.
namespace autogate::clients {

/// One of the client's own tools, if data/tools.json knows it.
[[nodiscard]] std::optional<policy::Tool> builtin_tool(const Client& client,
                                                       const HookEvent& event);

/// The tool as far as its name tells: a server's, or else the client's own.
[[nodiscard]] policy::Tool opaque_tool(const HookForm& form, const HookEvent& event);

struct GatedTool {
  config::Overrides options;  ///< The gateway's.
  routing::OfferedTool offered;
};

/// The one tool among `servers` that the event names, if there is exactly one.
[[nodiscard]] std::optional<GatedTool> gated_tool(const HookForm& form, const HookEvent& event,
                                                  const std::vector<GatedServer>& servers);

}  // namespace autogate::clients
