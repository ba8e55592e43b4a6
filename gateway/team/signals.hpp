#pragma once

#include <functional>
#include <vector>

#include "mcp/async.hpp"

namespace autogate::team {

/// Calls `handle`, on the caller's executor, for each of those signals until `stop`.
mcp::Task<> handle_signals(std::vector<int> numbers, std::function<void()> handle,
                           std::stop_token stop);

}  // namespace autogate::team
