#pragma once

#include "gateway/gate/memory.hpp"

namespace autogate::gate {

/// The steps of the decision, up to the point where a person is needed. Without a `classifier`, a
/// call that would go to review is left as a question.
Task<Judgement> judge(Trial& trial, Memory& memory, models::Classifier* classifier);

/// The refusal that no answer of a person's can lift, if the call meets one.
Task<std::optional<Judgement>> final_refusal(Trial& trial, Memory& memory);

/// Whether the classifier, after repeated failures, may be tried again now.
[[nodiscard]] bool classifier_rested(const policy::Denials& denials);

/// The mode that a conversation has chosen, unless the settings rule it out.
[[nodiscard]] policy::Mode mode_in_force(const config::Settings& settings,
                                         std::optional<policy::Mode> chosen);

}  // namespace autogate::gate
