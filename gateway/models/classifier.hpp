#pragma once

#include <memory>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "mcp/async.hpp"
#include "mcp/http/client.hpp"
#include "policy/review/prompt.hpp"

namespace autogate::models {

struct StageCost {
  std::chrono::microseconds took{};
  long input_tokens = 0;
  long output_tokens = 0;
};

struct Review {
  enum class Finding { allow, block, unavailable };

  Finding finding = Finding::unavailable;
  std::string reason;             ///< The model's, cleaned; or why there is no verdict.
  std::vector<StageCost> stages;  ///< One for each stage that ran.
};

/// The two-stage review, for one executor. It remembers which parameters each service accepts.
class Classifier {
 public:
  explicit Classifier(std::shared_ptr<mcp::http::Client> http);

  /// `settings` names an endpoint, and outlives the task.
  mcp::Task<Review> review(const config::Classifier& settings, policy::Prompt prompt,
                           std::stop_token stop);

 private:
  class Services;
  std::shared_ptr<Services> services_;
};

}  // namespace autogate::models
