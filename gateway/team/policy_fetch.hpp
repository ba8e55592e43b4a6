#pragma once

#include <optional>

#include "config/load.hpp"
#include "config/team.hpp"
#include "mcp/async.hpp"
#include "mcp/result.hpp"

namespace autogate::team {

inline constexpr std::chrono::seconds policy_fetch_patience{10};

/// Brings the copy of the managed policy up to date. On a failure the old copy stays.
mcp::Task<std::optional<mcp::Failure>> fetch_policy(config::PolicySource source,
                                                    config::Overrides overrides,
                                                    mcp::Clock::duration patience,
                                                    std::stop_token stop);

}  // namespace autogate::team
