#pragma once

#include "gateway/gate/gate.hpp"

namespace autogate::gate {

/// Tells `approvals.webhook` of a pending approval. A failure is logged.
Task<> call_webhook(std::shared_ptr<mcp::http::Client> http,
                    std::shared_ptr<const config::Settings> settings, store::Approval approval);

}  // namespace autogate::gate
