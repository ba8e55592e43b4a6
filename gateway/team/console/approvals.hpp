#pragma once

#include "gateway/store/approvals.hpp"
#include "gateway/team/console/http.hpp"

// The approvals API. `approver` is a principal who has been found to be one, and `approvals`
// outlives the tasks. They throw Refusal and store::Unavailable.
namespace autogate::team::console {

mcp::Task<Response> list_approvals(store::Approvals& approvals);

/// One approval, with its arguments laid out for reading.
mcp::Task<Response> show_approval(store::Approvals& approvals, std::string id,
                                  std::string approver);

mcp::Task<Response> answer_approval(store::Approvals& approvals, std::string id,
                                    std::string approver, mcp::Object body);

/// The page's live queue, which counts as a person watching. While the queue is still as it was in
/// the answer whose `tag` is `seen`, it waits a moment for a change, and else answers 204.
mcp::Task<Response> watch_queue(store::Approvals& approvals, std::string seen,
                                std::stop_token stop);

}  // namespace autogate::team::console
