#include "mcp/upstream/link.hpp"

#include <array>

#include "mcp/json_text.hpp"
#include "mcp/log.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::upstream {
namespace {

constexpr std::string_view progress_key = "progressToken";
constexpr std::string_view cancellation = "notifications/cancelled";

/// Whether the server may be logging, or asking, on this call's behalf.
bool does_work(const Call& call) {
  const std::string& method = call.request.method;
  return call.caller && !call.reply && !method.ends_with("/list") &&
         method != "subscriptions/listen";
}

bool works_unhindered(const Call& call) { return does_work(call) && call.open_questions == 0; }

bool concerns_every_client(std::string_view method) {
  return method.ends_with("/list_changed") || method == "notifications/resources/updated";
}

void settle(Call& call, Reply reply) {
  if (call.reply) return;
  call.reply = std::move(reply);
  call.answered.raise();
}

std::string request_text(const Call& call) {
  const Request& request = call.request;
  const Json id = Json::number(call.id);
  if (request.meta.find(progress_key) == nullptr) {
    return write_request(id, request.method, request.params, request.meta);
  }
  Object meta = request.meta;
  meta.set(progress_key, id);
  return write_request(id, request.method, request.params, meta);
}

}  // namespace

class Link::Registration {
 public:
  Registration(Link& link, Call& call) : link_(link), id_(call.id) {
    link_.calls_.emplace_hint(link_.calls_.end(), id_, &call);
  }
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration() { link_.calls_.erase(id_); }

 private:
  Link& link_;
  std::int64_t id_;
};

Link::Link(std::shared_ptr<Context> context) : context_(std::move(context)) {
  on_closing_.emplace(context_->closing(), [this] {
    if (const auto self = weak_from_this().lock()) end("was shut down");
  });
}

Task<> Link::establish(Deadline /*deadline*/) { co_return; }

Task<Reply> Link::call(const Request& request, std::shared_ptr<Caller> caller, std::stop_token stop,
                       Deadline deadline) {
  const auto self = shared_from_this();
  if (loss_) co_return context_->error(*loss_, Error::Origin::not_sent);
  Call call{
      .id = ++last_id_, .request = request, .caller = std::move(caller), .deadline = deadline};
  const Registration registration(*this, call);
  const std::stop_callback on_stop(stop, [&call] { call.abandoned.request_stop(); });

  if (!stop.stop_requested()) co_await transmit(call, request_text(call));
  if (!call.reply) co_await call.answered.wait(stop, deadline);
  if (!call.reply) give_up(call, stop.stop_requested());
  co_return std::move(*call.reply);
}

void Link::give_up(Call& call, bool cancelled) {
  const std::string& method = call.request.method;
  fail(call, cancelled ? "had its request cancelled" : "did not answer " + method + " in time");
  if (!call.sent || method == "initialize" || method == "server/discover") return;
  if (call.caller && method != "subscriptions/listen") {
    stray_until_ = Clock::now() + std::chrono::seconds(5);
  }
  if (cancels_by_closing()) return;
  Notification notice{std::string(cancellation)};
  notice.params.set("requestId", Json::number(call.id));
  notify(notice);
}

void Link::fail(Call& call, std::string_view cause) const {
  Error error =
      context_->error(cause, call.sent ? Error::Origin::outcome_unknown : Error::Origin::not_sent);
  if (call.sent && call.request.method == "tools/call") {
    error.message += "; the outcome of the call is unknown, so it was not sent again";
  }
  settle(call, std::move(error));
}

void Link::notify(const Notification& notification) {
  if (!loss_) send_one_way(write_notification(notification));
}

void Link::retire(const std::string& cause) {
  if (!loss_) loss_ = cause;
  lost_.raise();
  if (ended_.request_stop()) wind_down();
  for (auto& [id, withdrawal] : std::exchange(questions_, {})) withdrawal.request_stop();
}

void Link::end(const std::string& cause) {
  retire(cause);
  for (const auto& [id, call] : calls_) {
    fail(*call, cause);
    call->abandoned.request_stop();
  }
}

Call* Link::find_call(std::int64_t id) const {
  const auto found = calls_.find(id);
  return found == calls_.end() || found->second->reply ? nullptr : found->second;
}

Call* Link::find_call(const Json* id) const {
  if (id == nullptr) return nullptr;
  if (const auto number = id->as_integer()) return find_call(*number);
  // Some servers hand a number back as a string, or as `7.0`.
  const std::string text = id->as_string().value_or(std::string(id->text()));
  for (const auto& [known, call] : calls_) {
    const std::string digits = std::to_string(known);
    if (text == digits || text == digits + ".0") return find_call(known);
  }
  return nullptr;
}

Call* Link::sole_call(bool (*counts)(const Call&)) const {
  if (context_->options.shared && Clock::now() < stray_until_) return nullptr;
  Call* sole = nullptr;
  for (const auto& [id, call] : calls_) {
    if (!counts(*call)) continue;
    if (sole != nullptr) return nullptr;
    sole = call;
  }
  return sole;
}

std::shared_ptr<Caller> Link::addressee(std::int64_t origin) const {
  const Call* call = origin != 0 ? find_call(origin) : sole_call(does_work);
  if (call != nullptr && call->caller) return call->caller;
  return context_->options.shared ? nullptr : context_->standing;
}

Call* Link::asking_call(std::int64_t origin) {
  if (origin != 0) return find_call(origin);
  const UpstreamOptions& options = context_->options;
  // A stateless client can be asked only within a call. While all the calls are that one client's,
  // any of them carries the question there, and the answer back.
  if (!options.shared && context_->client.era == Era::stateless) {
    for (const auto& [id, call] : calls_) {
      if (does_work(*call) && !std::exchange(call->has_asked, true)) return call;
    }
    for (const auto& [id, call] : calls_) {
      if (does_work(*call)) return call;
    }
  }
  Call* const sole = sole_call(does_work);
  return sole == nullptr && options.of_one_principal ? sole_call(works_unhindered) : sole;
}

void Link::receive(std::string text, std::int64_t origin) {
  std::array<char, 200> kept{};
  const std::string_view start(kept.data(), text.copy(kept.data(), kept.size()));
  for (Message& message : read_packet(std::move(text), context_->options.limits).messages) {
    dispatch(std::move(message), origin, start);
  }
}

void Link::receive_outline(std::string_view outline, std::int64_t origin) {
  on_malformed(unreadable(std::string(outline), too_large(context_->options.limits.message_bytes)),
               origin, outline.substr(0, 200));
}

void Link::dispatch(Message message, std::int64_t origin, std::string_view start) {
  if (auto* response = std::get_if<ResponseMessage>(&message)) {
    on_response(std::move(*response), origin);
  } else if (auto* notification = std::get_if<Notification>(&message)) {
    on_notification(std::move(*notification), origin);
  } else if (auto* question = std::get_if<RequestMessage>(&message)) {
    on_question(std::move(*question), origin);
  } else {
    on_malformed(std::get<Malformed>(message), origin, start);
  }
}

void Link::on_response(ResponseMessage response, std::int64_t origin) {
  if (Call* call = find_call(&response.id)) {
    settle(*call, std::move(response.reply));
    if (call->id != origin && uses_headers()) call->abandoned.request_stop();
    return;
  }
  const auto* error = std::get_if<Error>(&response.reply);
  if (error == nullptr || !response.id.is_null()) return;
  if (Call* call = find_call(origin)) return settle(*call, std::move(response.reply));
  // Other codes are how some servers answer a notification that they do not know.
  const bool could_not_read =
      error->code == error_code::parse_error || error->code == error_code::invalid_request;
  Call* const sole = sole_call(does_work);
  if (could_not_read && sole != nullptr) {
    return fail(*sole, "could not read a message: " + error->message);
  }
  log_skipped("an error that names no request: " + error->message.substr(0, 200));
}

void Link::on_notification(Notification notification, std::int64_t origin) {
  if (notification.method == "notifications/progress") return on_progress(std::move(notification));
  if (notification.method == cancellation) return on_cancelled(notification);

  Object meta = notification.params.object_at("_meta");
  std::shared_ptr<Caller> caller;
  if (const std::optional<Json> subscription = meta.take(meta_key::subscription)) {
    notification.params.take("_meta");
    if (!meta.empty()) notification.params.set("_meta", meta.to_json());
    if (const Call* listen = find_call(&*subscription)) caller = listen->caller;
  } else {
    caller = concerns_every_client(notification.method) ? context_->standing : addressee(origin);
  }
  if (caller) caller->notify(std::move(notification));
}

void Link::on_progress(Notification notification) const {
  const Call* call = find_call(notification.params.find(progress_key));
  const Json* token = call != nullptr ? call->request.meta.find(progress_key) : nullptr;
  if (token == nullptr || !call->caller) return;
  notification.params.set(progress_key, *token);
  call->caller->notify(std::move(notification));
}

void Link::on_cancelled(const Notification& notification) {
  const Json* id = notification.params.find("requestId");
  if (id == nullptr) return;
  if (auto question = questions_.extract(id_key(*id))) {
    question.mapped().request_stop();
  } else if (Call* call = find_call(id); call && call->request.method == "subscriptions/listen") {
    fail(*call, "ended a subscription");
  }
}

void Link::on_question(RequestMessage question, std::int64_t origin) {
  if (loss_) return;
  if (question.request.method == "ping") return send_one_way(write_result(question.id, Object()));
  const auto refuse = [&](const std::string& reason) {
    send_one_way(write_error(question.id, {error_code::internal, reason}));
  };
  const std::size_t limit = context_->options.limits.pending_requests;
  if (questions_.size() >= limit) {
    return refuse("The limit of " + std::to_string(limit) + " pending requests is reached");
  }
  Call* const asker = asking_call(origin);
  std::shared_ptr<Caller> caller =
      asker != nullptr && asker->caller ? asker->caller : addressee(origin);
  if (!caller) {
    log_skipped("a question that could be for more than one client, or for none");
    return refuse("autogate cannot tell which client this request is for");
  }
  const auto [entry, is_new] = questions_.try_emplace(id_key(question.id));
  if (!is_new) return refuse("A request with this id is already pending");
  if (asker != nullptr) ++asker->open_questions;
  spawn(context_->executor,
        relay_question(shared_from_this(), std::move(question), std::move(caller),
                       asker != nullptr ? asker->id : 0, entry->second.get_token()));
}

Task<> Link::relay_question(std::shared_ptr<Link> self, RequestMessage question,
                            std::shared_ptr<Caller> caller, std::int64_t asker,
                            std::stop_token withdrawn) {
  const Reply answer = co_await caller->ask(std::move(question.request), withdrawn);
  if (Call* call = self->find_call(asker)) --call->open_questions;
  if (withdrawn.stop_requested()) co_return;
  self->questions_.erase(id_key(question.id));
  self->send_one_way(write_response(question.id, answer));
}

void Link::on_malformed(const Malformed& malformed, std::int64_t origin, std::string_view start) {
  const auto mentions = [start](std::string_view key) {
    return start.find(key) != std::string_view::npos;
  };
  const std::string cause = "sent a reply that cannot be used: " + malformed.error.message;
  const bool is_response =
      malformed.kind == Malformed::Kind::response ||
      (!malformed.id.is_null() && mentions(R"("jsonrpc")") && !mentions(R"("method")"));
  if (!is_response) {
    log_skipped("output that is no usable message (" + malformed.error.message +
                "): " + repair_utf8(std::string(start)));
    if (!malformed.id.is_null() && mentions(R"("method")") && !loss_) {
      send_one_way(write_error(malformed.id, malformed.error));
    }
  } else if (Call* call = origin != 0 ? find_call(origin) : find_call(&malformed.id)) {
    fail(*call, cause);
  } else if (malformed.id.is_null() && mentions(R"("jsonrpc")")) {
    // One of them has lost its reply, and would wait for ever.
    for (const auto& [id, waiting] : calls_) fail(*waiting, cause);
  } else {
    log_skipped("output that answers no request: " + repair_utf8(std::string(start)));
  }
}

void Link::log_skipped(std::string_view what) {
  constexpr std::size_t most_logged = 20;
  ++skipped_;
  if (skipped_ <= most_logged) log::warn(context_->about("sent ").append(what));
  if (skipped_ == most_logged)
    log::warn(context_->about("has further such output skipped silently"));
}

}  // namespace autogate::mcp::upstream
