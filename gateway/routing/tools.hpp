#pragma once

#include "gateway/routing/passage.hpp"

namespace autogate::routing {

/// `tools/call`: the only way in which one reaches a server.
mcp::Task<mcp::Reply> call_tool(Passage passage);

/// One page of a lone server's `tools/list`, with its own cursors.
mcp::Task<mcp::Reply> list_lone_tools(Passage passage);

/// The listings that the client is to see, under the names that it is to use.
[[nodiscard]] Entries visible_tools(const std::vector<Backend::ToolEntry>& tools,
                                    const config::Settings& settings);

}  // namespace autogate::routing
