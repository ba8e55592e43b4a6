#include "gateway/models/consultation.hpp"

#include <bit>
#include <utility>

#include <boost/json/parse.hpp>

#include "gateway/models/complaint.hpp"
#include "policy/text.hpp"

namespace autogate::models {
namespace {

using Answered = mcp::Result<policy::ModelAnswer>;

constexpr std::size_t longest_reply = std::size_t{1} << 20U;
constexpr std::chrono::seconds rest_after_stall{30};

/// Ollama cuts a prompt to its context without a word, and the policy is what goes. The sign is a
/// count that fills a usual context and is too small for the text.
bool seems_cut(std::size_t prompt_bytes, long tokens) {
  const auto count = static_cast<std::size_t>(tokens);
  const std::size_t context = std::bit_floor(count + 4);
  return context >= 2048 && count <= context + 4 && prompt_bytes * 2 > count * 9;
}

/// The requests that it takes to get one verdict from one service.
class Consultation {
 public:
  Consultation(const config::ModelEndpoint& endpoint, const Inquiry& inquiry, Parameters parameters,
               StageCost& cost)
      : parameters(std::move(parameters)),
        endpoint_(endpoint),
        inquiry_(inquiry),
        cost_(cost),
        question_(inquiry.prompt.situation + std::string(closing_instruction(inquiry.stage))) {}

  mcp::Task<Answered> run(mcp::http::Client& http, std::string url, mcp::Deadline deadline) {
    const mcp::http::FetchOptions options{.deadline = deadline,
                                          .stop = inquiry_.stop,
                                          .ca_file = endpoint_.ca_file,
                                          .body_limit = longest_reply};
    for (bool has_retried = false;;) {
      mcp::http::Request next = request(url);
      const auto response = co_await http.fetch(std::move(next), options);
      Attempt attempt = response ? read(*response)
                                 : Attempt{.answer = response.error(), .pause = usual_retry_pause};
      if (attempt.has_adjusted) continue;
      if (!attempt.pause || std::exchange(has_retried, true) ||
          mcp::Clock::now() + *attempt.pause >= deadline) {
        co_return std::move(attempt.answer);
      }
      if (!co_await mcp::sleep_for(*attempt.pause, inquiry_.stop)) {
        co_return std::move(attempt.answer);
      }
    }
  }

  Parameters parameters;
  bool was_accepted = false;  ///< The service has taken these parameters.

 private:
  struct Attempt {
    Answered answer;
    std::optional<std::chrono::milliseconds> pause;  ///< After it, the same request may succeed.
    bool has_adjusted = false;                       ///< Another request may succeed at once.
  };

  [[nodiscard]] mcp::http::Request request(const std::string& url) const {
    const Provider& provider = provider_of(endpoint_);
    boost::json::object body = provider.body(endpoint_.model, inquiry_.prompt.fixed, question_);
    parameters.add_to(body, inquiry_.stage, inquiry_.thinks);
    merge_into(body, endpoint_.extra_body);
    return {.method = "POST",
            .target = url,
            .headers = provider.headers(endpoint_.api_key),
            .body = policy::print_json(std::move(body))};
  }

  Attempt read(const mcp::http::Response& response) {
    boost::json::error_code not_json;
    const boost::json::value body = boost::json::parse(response.body, not_json);
    if (const auto complaint = complaint_in(response, body, endpoint_.api_key)) {
      was_accepted = false;
      return {.answer = failure(complaint->message),
              .pause = complaint->retry_after,
              .has_adjusted = complaint->may_name_parameter &&
                              parameters.step_down(response.body, inquiry_.thinks)};
    }
    was_accepted = true;
    const Completion completion = provider_of(endpoint_).read(body);
    cost_.input_tokens += completion.input_tokens;
    cost_.output_tokens += completion.output_tokens;
    const bool thought_too_long =
        completion.finish == Completion::Finish::truncated && completion.reasoned;
    return {.answer = verdict_in(completion),
            .has_adjusted = thought_too_long && parameters.make_room(inquiry_.stage)};
  }

  [[nodiscard]] Answered verdict_in(const Completion& completion) const {
    if (completion.finish == Completion::Finish::truncated) {
      return failure("ran out of output tokens");
    }
    if (completion.finish_name.empty()) {
      return failure("sent no finished answer in the form of the provider \"" +
                     std::string(provider_of(endpoint_).name) + '"');
    }
    if (completion.finish != Completion::Finish::normal) {
      return failure("gave no verdict: " + policy::as_reason(completion.finish_name));
    }
    // Hosted services refuse a long prompt, so there the sign would be a coincidence.
    if (endpoint_.base_url.starts_with("http:") &&
        seems_cut(inquiry_.prompt.fixed.size() + question_.size(), completion.input_tokens)) {
      return failure("read only " + std::to_string(completion.input_tokens) +
                     " tokens of the prompt; raise its context length (OLLAMA_CONTEXT_LENGTH)");
    }
    if (auto answer = policy::read_answer(completion.text, inquiry_.stage)) return *answer;
    return failure("did not answer with the JSON object that it was asked for");
  }

  [[nodiscard]] mcp::Failure failure(const std::string& what) const {
    return {endpoint_.model + ' ' + what};
  }

  const config::ModelEndpoint& endpoint_;
  const Inquiry& inquiry_;
  StageCost& cost_;
  std::string question_;
};

}  // namespace

mcp::Task<Answered> ask_model(mcp::http::Client& http, const config::ModelEndpoint& endpoint,
                              Experience& experience, const Inquiry& inquiry, StageCost& cost) {
  const mcp::Deadline deadline = mcp::Clock::now() + inquiry.timeout;
  const Provider& provider = provider_of(endpoint);
  std::string url = provider.url(endpoint);
  if (!experience.parameters) {
    const mcp::Result<mcp::http::Url> parsed = mcp::http::Url::parse(url);
    if (!parsed) co_return parsed.error();
    experience.parameters.emplace(provider.name, *parsed, endpoint.model);
  }

  Consultation consultation(endpoint, inquiry, *experience.parameters, cost);
  Answered answer = co_await consultation.run(http, std::move(url), deadline);
  if (consultation.was_accepted) experience.parameters = std::move(consultation.parameters);
  if (answer || mcp::Clock::now() < deadline) co_return answer;
  experience.stalled_until = mcp::Clock::now() + rest_after_stall;
  co_return mcp::Failure{endpoint.model + " timed out after " +
                         std::to_string(inquiry.timeout.count()) + " ms"};
}

}  // namespace autogate::models
