#include "mcp/downstream/backchannel.hpp"

#include <algorithm>

#include "mcp/crypto.hpp"
#include "mcp/downstream/shapes.hpp"

namespace autogate::mcp::downstream {
namespace {

constexpr std::size_t most_held_notifications = 32;
constexpr std::size_t largest_held_notification = 4096;
constexpr std::chrono::seconds wait_for_a_stream{10};

Error unanswered(const std::string& cause) {
  return {error_code::internal, "The client did not answer: " + cause, {}, Error::Origin::not_sent};
}

std::string withdrawal_of(const Json& id) {
  Notification notice{.method = "notifications/cancelled"};
  notice.params.set("requestId", id);
  notice.params.set("reason", Json::string("The answer is no longer needed."));
  return write_notification(notice);
}

}  // namespace

void Backchannel::notify(Notification notification) {
  if (open_ && standing_ && standing_->notify(notification)) return;
  std::string message = write_notification(notification);
  if (message.size() > largest_held_notification) return;
  std::erase(held_, message);
  if (held_.size() == most_held_notifications) held_.erase(held_.begin());
  held_.push_back(std::move(message));
}

Task<Reply> Backchannel::ask(Request request, std::stop_token stop) {
  return ask_through(nullptr, std::move(request), std::move(stop));
}

Task<Reply> Backchannel::ask_through(std::shared_ptr<Outlet> related, Request request,
                                     std::stop_token stop) {
  if (ended_) co_return unanswered("it has gone");
  // Random, so that the answer finds its question on whichever replica it arrives.
  const Json id = Json::string("autogate-" + to_hex(random_bytes(8)));
  request = session_question(std::move(request), version_);
  const std::string message = write_request(id, request.method, request.params, request.meta);
  const auto question = std::make_shared<Question>();
  questions_.emplace(id_key(id), question);

  Deadline deadline = Clock::now() + wait_for_a_stream;
  bool sent = false;
  for (Wake wake = Wake::raised; wake == Wake::raised && !question->reply;) {
    if (stop.stop_requested()) break;
    sent = sent || transmit(related, message);
    if (sent) deadline = never;
    question->changed.reset();
    wake = co_await question->changed.wait(stop, deadline);
  }
  questions_.erase(id_key(id));
  if (question->reply && !stop.stop_requested()) co_return std::move(*question->reply);
  if (!sent) co_return unanswered("it has no stream open on which to ask");
  if (!question->reply) transmit(related, withdrawal_of(id));
  co_return unanswered("the question was withdrawn");
}

bool Backchannel::settle(const Json& id, Reply reply) {
  const auto found = questions_.find(id_key(id));
  if (found == questions_.end()) return false;
  if (!found->second->reply) found->second->reply = std::move(reply);
  found->second->changed.raise();
  return true;
}

void Backchannel::open() {
  if (!std::exchange(open_, true)) retry_waiting();
}

void Backchannel::attach(std::shared_ptr<Outlet> standing) {
  standing_ = std::move(standing);
  retry_waiting();
}

void Backchannel::offer(const std::shared_ptr<Outlet>& related) {
  if (related == standing_) return;
  if (offered_.size() == offered_.capacity()) {
    std::erase_if(offered_, [](const auto& outlet) { return outlet.expired(); });
  }
  offered_.push_back(related);
  for (const auto& [id, question] : questions_) question->changed.raise();
}

void Backchannel::end() {
  ended_ = true;
  for (const auto& [id, question] : questions_) {
    if (!question->reply) question->reply = unanswered("it has gone");
    question->changed.raise();
  }
}

bool Backchannel::transmit(const std::shared_ptr<Outlet>& related, std::string_view message) {
  const auto takes_it = [message](const std::weak_ptr<Outlet>& way) {
    const auto outlet = way.lock();
    return outlet && outlet->send(message);
  };
  return takes_it(related) ||
         (open_ && (takes_it(standing_) || std::ranges::any_of(offered_, takes_it)));
}

void Backchannel::retry_waiting() {
  if (!open_) return;
  if (standing_) {
    for (const std::string& message : std::exchange(held_, {})) standing_->send(message);
  }
  for (const auto& [id, question] : questions_) question->changed.raise();
}

}  // namespace autogate::mcp::downstream
