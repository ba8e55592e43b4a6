#include "mcp/downstream/dispatcher.hpp"

#include "mcp/log.hpp"

namespace autogate::mcp::downstream {

bool refers_to_earlier(const Message& message) {
  const auto* notification = std::get_if<Notification>(&message);
  return std::holds_alternative<ResponseMessage>(message) ||
         (notification != nullptr && notification->method == "notifications/cancelled");
}

Dispatcher::Dispatcher(const Executor& executor, const std::shared_ptr<const Edge>& edge,
                       Client client, std::shared_ptr<StatelessClient> stateless)
    : edge_(edge), session_(executor, edge, std::move(client)), stateless_(std::move(stateless)) {
  idle_.raise();
}

Task<Answer> Dispatcher::receive(Packet packet, std::shared_ptr<Outlet> outlet) {
  if (packet.batch) return receive_batch(std::move(packet.messages), std::move(outlet));
  return receive_one(std::move(packet.messages.front()), std::move(outlet));
}

Task<Answer> Dispatcher::receive_one(Message message, std::shared_ptr<Outlet> outlet) {
  auto* call = std::get_if<RequestMessage>(&message);
  if (call == nullptr) co_return take_other(std::move(message));
  const Json id = call->id;
  const std::string key = id_key(id);
  if (const auto error = objection_to(call->request, key)) co_return refusal(id, *error);

  const std::stop_token stop = pending_[key].get_token();
  ++under_way_;
  idle_.reset();
  Answer answer;
  try {
    Task<Answer> answering = is_for_stateless(call->request)
                                 ? stateless_->answer(std::move(*call), std::move(outlet), stop)
                                 : session_.answer(std::move(*call), std::move(outlet), stop);
    answer = co_await std::move(answering);
  } catch (const std::exception& failure) {
    if (!stop.stop_requested()) answer = refusal(id, error_from(failure));
  }
  if (cut_short_ && answer.text.empty()) {
    answer = refusal(id, {error_code::internal, "The session ended before this request did"});
  }
  // A cancelled request has given up its id already, perhaps to a new one.
  if (!stop.stop_requested()) pending_.erase(key);
  if (--under_way_ == 0) idle_.raise();
  co_return answer;
}

bool Dispatcher::is_for_stateless(const Request& request) {
  if (!stateless_) return false;
  if (is_stateless(request)) return has_been_stateless_ = true;
  return has_been_stateless_ && !session_.has_begun() && request.method != "initialize" &&
         request.method != "ping";
}

std::optional<Error> Dispatcher::objection_to(const Request& request, const std::string& key) {
  if (pending_.contains(key)) {
    return Error{error_code::invalid_request,
                 "Invalid request: its id is in use by a request that is still under way"};
  }
  if (pending_.size() >= edge_->limits.pending_requests && request.method != "ping") {
    return too_many_requests(edge_->limits);
  }
  if (is_for_stateless(request)) return check_stateless_meta(request.meta);
  return std::nullopt;
}

Answer Dispatcher::take_other(Message message) {
  if (refers_to_earlier(message)) {
    settle(message);
  } else if (auto* notification = std::get_if<Notification>(&message)) {
    session_.notify(std::move(*notification));
  } else if (const auto* broken = std::get_if<Malformed>(&message)) {
    if (broken->kind == Malformed::Kind::request) return refusal(broken->id, broken->error);
    log::warn("dropped a message from the client: " + broken->error.message);
    if (broken->kind == Malformed::Kind::response) {
      session_.backchannel().settle(broken->id, broken->error);
    }
  }
  return {};
}

bool Dispatcher::settle(const Message& message) {
  if (const auto* response = std::get_if<ResponseMessage>(&message)) {
    return session_.backchannel().settle(response->id, response->reply);
  }
  const Json* id = std::get<Notification>(message).params.find("requestId");
  if (id == nullptr) return false;
  const auto cancelled = pending_.extract(id_key(*id));
  return cancelled && cancelled.mapped().request_stop();
}

Task<Answer> Dispatcher::receive_batch(std::vector<Message> messages,
                                       std::shared_ptr<Outlet> outlet) {
  std::vector<Answer> answers(messages.size());
  std::vector<Task<>> tasks;
  tasks.reserve(messages.size());
  for (std::size_t index = 0; index < messages.size(); ++index) {
    tasks.push_back(receive_into(answers[index], std::move(messages[index]), outlet));
  }
  co_await all_of(std::move(tasks));

  Answer joined;
  for (const Answer& answer : answers) {
    if (!answer.text.empty()) joined.text.append(joined.text.empty() ? "[" : ",") += answer.text;
  }
  if (!joined.text.empty()) joined.text += ']';
  co_return joined;
}

Task<> Dispatcher::receive_into(Answer& answer, Message message, std::shared_ptr<Outlet> outlet) {
  answer = co_await receive_one(std::move(message), std::move(outlet));
}

Task<Wake> Dispatcher::wait_until_idle(std::stop_token stop, Deadline deadline) {
  return idle_.wait(std::move(stop), deadline);
}

Task<> Dispatcher::close() {
  constexpr std::chrono::milliseconds time_to_fail{250};
  std::vector<Task<>> closings;
  closings.push_back(session_.close());
  if (stateless_) closings.push_back(stateless_->close());
  co_await all_of(std::move(closings));

  co_await wait_until_idle(std::stop_token(), Clock::now() + time_to_fail);
  cut_short_ = true;
  for (auto& [key, source] : std::exchange(pending_, {})) source.request_stop();
  co_await wait_until_idle(std::stop_token(), Clock::now() + time_to_fail);
}

}  // namespace autogate::mcp::downstream
