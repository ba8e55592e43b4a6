#pragma once

#include "mcp/async.hpp"

namespace autogate::cli {

/// Requests `stop` on SIGINT or SIGTERM, and ends as soon as it is requested by anyone.
mcp::Task<> stop_on_signals(std::stop_source stop);

}  // namespace autogate::cli
