#pragma once

#include "mcp/descriptor.hpp"
#include "mcp/downstream/shared_state.hpp"
#include "mcp/service.hpp"

namespace autogate::mcp {

/// Serves one client of either era on stdin and stdout, until its input ends or `stop`. Requests
/// that were read before the end of input are still answered. Closes the services that it made.
Task<> serve_stdio(ServiceFactory factory, std::shared_ptr<SharedState> shared, Limits limits,
                   std::stop_token stop);

/// The same on any pair of descriptors.
Task<> serve_lines(Descriptor input, Descriptor output, ServiceFactory factory,
                   std::shared_ptr<SharedState> shared, Limits limits, std::stop_token stop);

}  // namespace autogate::mcp
