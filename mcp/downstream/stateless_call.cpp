#include "mcp/downstream/stateless_call.hpp"

#include <algorithm>
#include <array>

#include "mcp/downstream/shapes.hpp"

namespace autogate::mcp::downstream {

bool may_need_input(std::string_view method) {
  return method == "tools/call" || method == "prompts/get" || method == "resources/read";
}

void StatelessCall::notify(Notification notification) {
  if (notification.method == "notifications/progress") {
    if (!progress_token_) return;
    // A retry has a token of its own.
    notification.params.set("progressToken", *progress_token_);
  } else if (notification.method != "notifications/message") {
    standing_->notify(std::move(notification));
    return;
  } else if (!wants_log(notification)) {
    return;
  }
  if (outlet_ && !stop_.stop_requested()) outlet_->notify(notification);
}

bool StatelessCall::wants_log(const Notification& message) const {
  static constexpr std::array<std::string_view, 8> levels = {
      "debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"};
  return log_level_ && std::ranges::find(levels, message.params.string_at("level").value_or("")) >=
                           std::ranges::find(levels, *log_level_);
}

Task<Reply> StatelessCall::ask(Request request, std::stop_token stop) {
  if (!may_ask(client_, request)) {
    co_return Error{error_code::unknown_method, "The client does not support " + request.method};
  }
  const auto standing = standing_;
  if (carries_questions_ && !reply_) {
    const auto question = std::make_shared<Question>();
    question->key = "question-" + std::to_string(++questions_asked_);
    question->entry = stateless_question(request);
    questions_.push_back(question);
    changed_.raise();
    co_await question->settled.wait(stop);
    if (question->answer) co_return Success{*question->answer};
    question->settled.raise();
  }
  co_return co_await standing->ask(std::move(request), stop);
}

void StatelessCall::attach(const Request& request, std::shared_ptr<Outlet> outlet) {
  outlet_ = std::move(outlet);
  log_level_ = request.log_level;
  const Json* token = request.meta.find("progressToken");
  progress_token_ = token != nullptr ? std::optional(*token) : std::nullopt;
  carries_questions_ = may_need_input(request.method);

  for (const auto& question : questions_) {
    const Json* answer = request.input_responses.find(question->key);
    if (!question->presented || answer == nullptr || !answer->is_object()) continue;
    question->answer = *answer;
    question->settled.raise();
  }
}

Task<> StatelessCall::wait(std::stop_token stop) {
  while (!reply_ && !stop.stop_requested()) {
    std::erase_if(questions_, [](const auto& question) { return question->settled.raised(); });
    if (!questions_.empty()) break;
    changed_.reset();
    co_await changed_.wait(stop);
  }
  outlet_.reset();
  if (stop.stop_requested()) cancel();
}

void StatelessCall::finish(Reply reply) {
  reply_ = std::move(reply);
  for (const auto& question : std::exchange(questions_, {})) question->settled.raise();
  changed_.raise();
}

Object StatelessCall::present_questions() {
  Object entries;
  for (const auto& question : questions_) {
    question->presented = true;
    entries.set(question->key, question->entry);
  }
  return entries;
}

}  // namespace autogate::mcp::downstream
