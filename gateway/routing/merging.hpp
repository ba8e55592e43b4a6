#pragma once

#include "gateway/routing/passage.hpp"

// Several servers as one. A server that is slow or down costs only itself.
namespace autogate::routing {

using Backends = std::vector<std::shared_ptr<Backend>>;

/// Brings `list` up to date on every server that answers about as fast as the others.
mcp::Task<> refresh(const Backends& backends, List list, std::stop_token stop);

mcp::Task<mcp::Reply> merged_description(std::shared_ptr<const Backends> backends,
                                         std::stop_token stop);
mcp::Task<mcp::Reply> merged_list(Passage passage, List list);

/// For a request that names a prompt: `prompts/get`, or a completion for one.
mcp::Task<mcp::Reply> route_to_prompt(Passage passage);

/// For a request that every server with `capability` is to hear, and none to answer.
[[nodiscard]] mcp::Reply tell_all(const Passage& passage, std::string_view capability);

}  // namespace autogate::routing
