#pragma once

#include "gateway/gate/trial.hpp"

// What the gate says to people and to agents.
namespace autogate::gate {

/// `detail` is the rule's, the guard's or the classifier's own reason, if there is one.
[[nodiscard]] std::string why_asked(policy::Cause cause, std::string_view detail);

/// The change of settings under which the call would need no question.
[[nodiscard]] std::string_view setting_to_permit(const store::Approval& approval);

/// Whether the call holds a command or a statement, of which a person must see all.
[[nodiscard]] bool runs_text(const store::Approval& approval);

/// Each argument as `name = value` on a line of its own, with values in JSON and cuts marked, so
/// that the agent's text cannot pose as ours.
[[nodiscard]] std::string argument_lines(const store::Approval& approval, std::size_t budget);

[[nodiscard]] std::string choice_in_words(store::Choice choice, const store::Approval& approval);

[[nodiscard]] std::string question_text(const store::Approval& approval);

/// Tells the agent why its call did not run, and what it may do next.
[[nodiscard]] std::string refusal_text(const Judgement& judgement);

}  // namespace autogate::gate
