#pragma once

#include <stop_token>
#include <string>

#include "gateway/store/approvals.hpp"

// Putting pending approvals to the person at the terminal.
namespace autogate::cli {

/// Asks about one approval. True if the person answered it. Throws if it cannot be answered here.
mcp::Task<bool> approve_one(store::Approvals& approvals, std::string id);

/// Asks about each approval as it comes, until `stop` or the end of input. Calls are held
/// meanwhile.
mcp::Task<> approve_all(store::Approvals& approvals, std::stop_token stop);

}  // namespace autogate::cli
