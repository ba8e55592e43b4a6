#pragma once

#include <functional>

#include "mcp/async.hpp"

namespace autogate::cli {

/// Runs `work` to its end, and rethrows what it throws. SIGINT and SIGTERM stop its token.
void run_until_interrupted(const std::function<mcp::Task<>(std::stop_token)>& work);

}  // namespace autogate::cli
