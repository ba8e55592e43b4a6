#include "gateway/models/classifier.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "gateway/models/consultation.hpp"
#include "mcp/log.hpp"

namespace autogate::models {

using Endpoints = std::vector<const config::ModelEndpoint*>;

class Classifier::Services {
 public:
  explicit Services(std::shared_ptr<mcp::http::Client> http) : http_(std::move(http)) {}

  /// A service that has just stalled goes last, or every call would wait out its timeout.
  Endpoints in_order(const config::Classifier& settings) {
    if (!settings.fallback) return {&*settings.endpoint};
    Endpoints endpoints{&*settings.endpoint, &*settings.fallback};
    if (mcp::Clock::now() < experience_of(*settings.endpoint).stalled_until) {
      std::ranges::reverse(endpoints);
    }
    return endpoints;
  }

  /// Asks each until one answers, and puts that one first for the next stage.
  mcp::Task<mcp::Result<policy::ModelAnswer>> ask(Endpoints& endpoints, const Inquiry& inquiry,
                                                  StageCost& cost) {
    std::string failures;
    for (const config::ModelEndpoint*& endpoint : endpoints) {
      auto answer = co_await ask_model(*http_, *endpoint, experience_of(*endpoint), inquiry, cost);
      if (answer && !failures.empty()) log::warn(failures + "; " + endpoint->model + " stood in");
      if (answer) std::swap(endpoint, endpoints.front());
      if (answer || inquiry.stop.stop_requested()) co_return answer;
      failures += (failures.empty() ? "" : "; ") + answer.error().message;
    }
    co_return mcp::Failure{std::move(failures)};
  }

 private:
  Experience& experience_of(const config::ModelEndpoint& endpoint) {
    return experience_[{endpoint.provider, endpoint.base_url, endpoint.model}];
  }

  std::shared_ptr<mcp::http::Client> http_;
  std::map<std::tuple<config::ModelEndpoint::Provider, std::string, std::string>, Experience>
      experience_;
};

Classifier::Classifier(std::shared_ptr<mcp::http::Client> http)
    : services_(std::make_shared<Services>(std::move(http))) {}

mcp::Task<Review> Classifier::review(const config::Classifier& settings, policy::Prompt prompt,
                                     std::stop_token stop) {
  using policy::ReviewStage;
  Endpoints endpoints = services_->in_order(settings);
  Review review;
  for (const ReviewStage stage : {ReviewStage::first, ReviewStage::second}) {
    const bool is_second = stage == ReviewStage::second;
    const Inquiry inquiry{.prompt = prompt,
                          .stage = stage,
                          .thinks = is_second && settings.stage2_thinking,
                          .timeout = is_second ? settings.stage2_timeout : settings.stage1_timeout,
                          .stop = stop};
    StageCost& cost = review.stages.emplace_back();
    const auto start = mcp::Clock::now();
    const auto answer = co_await services_->ask(endpoints, inquiry, cost);
    cost.took = std::chrono::duration_cast<std::chrono::microseconds>(mcp::Clock::now() - start);

    review.reason = answer ? answer->reason : answer.error().message;
    if (!answer) co_return review;
    if (!answer->should_block) {
      review.finding = Review::Finding::allow;
      co_return review;
    }
  }
  review.finding = Review::Finding::block;
  if (review.reason.empty()) review.reason = "the classifier gave no reason";
  co_return review;
}

}  // namespace autogate::models
