#pragma once

#include "gateway/routing/continuation.hpp"
#include "gateway/routing/scope.hpp"

// Takes a request through the gate, and the gate's question to the client and back.
namespace autogate::routing {

/// A request that the gate has refused, with what the agent is to be told.
struct Refusal {
  std::string message;
};

/// Run it from where the continuation stands; refuse it; or ask the client first.
using Clearance = std::variant<Continuation, Refusal, mcp::InputRequired>;

/// `ticket` comes with its settings and its call. The gateway's own `_meta` keys and answers are
/// taken out of `request`, which outlives the task.
mcp::Task<Clearance> clear(std::shared_ptr<const Scope> scope, gate::Request ticket,
                           mcp::Request& request, std::stop_token stop);

/// For requests that do not pass the gate, on which a client may set the same keys.
void drop_own_meta(mcp::Object& meta);

/// Adds to the audit log how a cleared request has ended.
void record_outcome(const Scope& scope, const std::string& call, const mcp::Reply& reply,
                    mcp::Deadline sent, const std::stop_token& stop);

}  // namespace autogate::routing
