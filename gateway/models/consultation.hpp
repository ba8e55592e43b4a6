#pragma once

#include <chrono>
#include <optional>

#include "gateway/models/classifier.hpp"
#include "gateway/models/parameters.hpp"
#include "gateway/models/providers.hpp"
#include "policy/review/answer.hpp"

namespace autogate::models {

/// One stage of one review.
struct Inquiry {
  const policy::Prompt& prompt;
  policy::ReviewStage stage;
  bool thinks = false;
  std::chrono::milliseconds timeout;
  std::stop_token stop;
};

/// What has been learnt of one model at one service.
struct Experience {
  std::optional<Parameters> parameters;
  mcp::Deadline stalled_until;  ///< Until then, a fallback is asked first.
};

/// Gets one verdict, within the timeout for all attempts together, and adds its tokens to `cost`.
/// The arguments outlive the task.
mcp::Task<mcp::Result<policy::ModelAnswer>> ask_model(mcp::http::Client& http,
                                                      const config::ModelEndpoint& endpoint,
                                                      Experience& experience,
                                                      const Inquiry& inquiry, StageCost& cost);

}  // namespace autogate::models
