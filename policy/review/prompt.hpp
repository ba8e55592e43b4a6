#pragma once

#include <string>
#include <string_view>

#include "policy/policy.hpp"
#include "policy/review/transcript.hpp"

namespace autogate::policy {

enum class ReviewStage { first, second };

/// The parts of a request to the model, in the order in which they are sent.
struct Prompt {
  std::string_view fixed;  ///< The same bytes for every call and stage, so that providers cache it.
  std::string situation;   ///< Hints, environment and transcript; the same for both stages.
};

[[nodiscard]] Prompt build_prompt(const Policy& policy, const Transcript& transcript);
[[nodiscard]] std::string_view closing_instruction(ReviewStage stage);

}  // namespace autogate::policy
