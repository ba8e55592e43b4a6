#pragma once

#include "gateway/gate/trial.hpp"

// Putting a call to a person, and acting on the answer. Each function works on a trial that
// outlives its task.
namespace autogate::gate {

/// The approval that stands for the question `asked`, not yet stored.
[[nodiscard]] store::Approval draft_approval(Trial& trial, const Judgement& asked);

/// Lists the approval for approvers, and holds the call for a while if one may be there.
Task<Judgement> leave_pending(store::Store& store, Trial& trial, store::Approval approval,
                              std::shared_ptr<mcp::http::Client> http);

/// Acts on the answer of an approval that has been spent.
Task<Judgement> follow_answer(store::Store& store, Trial& trial, store::Approval approval);

/// For a call whose client declined, or accepted without one of the choices.
[[nodiscard]] Judgement unapproved(const store::Approval& approval, Response::Type response);

/// For a call whose approval has expired, or has been used by another.
[[nodiscard]] Judgement approval_gone();

}  // namespace autogate::gate
