#include "mcp/downstream/session.hpp"

#include "mcp/downstream/shapes.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::downstream {
namespace {

constexpr int most_input_rounds = 32;
constexpr std::chrono::milliseconds pause_before_bare_retry{250};

ClientProfile session_profile(const Object& params) {
  const auto member = [&params](std::string_view key) {
    const Json* value = params.find(key);
    return value != nullptr && value->is_object() ? value->detached() : Object().to_json();
  };
  std::string version = params.string_at("protocolVersion").value_or("");
  if (!revision::is_session(version)) version = revision::latest_session;
  return {Era::session, std::move(version), member("clientInfo"), member("capabilities")};
}

bool is_same_profile(const ClientProfile& a, const ClientProfile& b) {
  return a.version == b.version && a.info.text() == b.info.text() &&
         a.capabilities.text() == b.capabilities.text();
}

/// A server's choice of an older revision stands; any other gives way to the client's.
Json with_agreed_version(const Json& description, const std::string& wanted) {
  Object fields(description);
  const std::string chosen = fields.string_at("protocolVersion").value_or("");
  if (revision::is_session(chosen) && chosen <= wanted) return description;
  fields.set("protocolVersion", Json::string(wanted));
  return fields.to_json();
}

/// These are the edge's to set, and a server must not take them from a session's client.
void drop_stateless_parts(Request& request) {
  request.params.take("requestState");
  request.params.take("inputResponses");
  for (const std::string_view key :
       {meta_key::version, meta_key::capabilities, meta_key::client_info, meta_key::log_level}) {
    request.meta.take(key);
  }
}

}  // namespace

class Session::Call final : public Caller {
 public:
  Call(std::shared_ptr<Backchannel> backchannel, std::shared_ptr<Outlet> outlet,
       std::stop_token stop)
      : backchannel_(std::move(backchannel)), outlet_(std::move(outlet)), stop_(std::move(stop)) {}

  void notify(Notification notification) override {
    const bool live = outlet_ && !stop_.stop_requested();
    if (live && outlet_->notify(notification)) return;
    if (notification.method != "notifications/progress") {
      backchannel_->notify(std::move(notification));
    }
  }

  Task<Reply> ask(Request request, std::stop_token stop) override {
    const auto backchannel = backchannel_;
    std::stop_source either;
    const auto withdraw = [&either] { either.request_stop(); };
    const std::stop_callback with_call(stop_, withdraw);
    const std::stop_callback with_asker(stop, withdraw);
    co_return co_await backchannel->ask_through(outlet_, std::move(request), either.get_token());
  }

  [[nodiscard]] const std::stop_token& stop() const { return stop_; }
  void finish() { outlet_.reset(); }

 private:
  std::shared_ptr<Backchannel> backchannel_;
  std::shared_ptr<Outlet> outlet_;
  std::stop_token stop_;
};

Session::Session(Executor executor, std::shared_ptr<const Edge> edge, Client client)
    : executor_(std::move(executor)), edge_(std::move(edge)), client_(std::move(client)) {
  if (client_.profile.version.empty()) client_.profile = session_profile({});
  client_.standing = backchannel_;
  backchannel_->set_version(client_.profile.version);
  handshake_over_.raise();
}

Task<Answer> Session::answer(RequestMessage message, std::shared_ptr<Outlet> outlet,
                             std::stop_token stop) {
  Request& request = message.request;
  if (request.method == "initialize") co_return co_await shake_hands(std::move(message));
  if (!handshake_over_.raised() || behind_handshake_ > 0) co_await wait_for_handshake(stop);
  if (stop.stop_requested()) co_return Answer{};
  if (request.method == "ping") co_return Answer{write_result(message.id, Object())};

  drop_stateless_parts(request);
  backchannel_->open();
  backchannel_->offer(outlet);
  const std::shared_ptr<Service> serving = service();
  const auto call = std::make_shared<Call>(backchannel_, std::move(outlet), stop);
  Reply reply = co_await serving->handle(request, call, stop);
  if (auto* needed = std::get_if<InputRequired>(&reply)) {
    reply = co_await ask_and_repeat(serving, call, request, std::move(*needed));
  }
  call->finish();

  if (stop.stop_requested()) co_return Answer{};
  if (const auto* error = std::get_if<Error>(&reply)) co_return refusal(message.id, *error);
  Json& result = std::get<Success>(reply).result;
  co_return Answer{write_result(
      message.id, session_result(request.method, std::move(result), client_.profile.version))};
}

Task<Answer> Session::shake_hands(RequestMessage message) {
  if (!handshake_over_.raised()) {
    co_return refusal(message.id, {error_code::invalid_request, "initialize is already under way"});
  }
  ClientProfile profile = session_profile(message.request.params);
  if (!is_same_profile(profile, client_.profile)) retire_service();
  client_.profile = std::move(profile);
  backchannel_->set_version(client_.profile.version);

  const std::shared_ptr<Service> serving = service();
  handshake_over_.reset();
  Reply reply;
  try {
    reply = co_await serving->describe(closing_.get_token());
  } catch (const std::exception& failure) {
    reply = error_from(failure);
  }
  handshake_over_.raise();
  if (const auto* error = std::get_if<Error>(&reply)) co_return refusal(message.id, *error);
  // Later, so that the result goes out first.
  if (initialized_early_) post(executor_, [backchannel = backchannel_] { backchannel->open(); });
  const Json& description = std::get<Success>(reply).result;
  co_return Answer{
      write_result(message.id, with_agreed_version(description, client_.profile.version))};
}

Task<> Session::wait_for_handshake(std::stop_token stop) {
  ++behind_handshake_;
  if (handshake_over_.raised()) {
    co_await give_way(executor_);
  } else {
    co_await handshake_over_.wait(std::move(stop));
  }
  --behind_handshake_;
}

Task<Reply> Session::ask_and_repeat(std::shared_ptr<Service> service, std::shared_ptr<Call> call,
                                    Request request, InputRequired needed) {
  Error ending{error_code::internal, "The server still needs input after the limit of " +
                                         std::to_string(most_input_rounds) + " rounds"};
  bool failed_before = false;
  for (int round = 0; round < most_input_rounds; ++round) {
    request.input_responses = {};
    std::optional<Error> failure;
    for (const auto& [key, entry] : needed.questions.members()) {
      Reply answer = co_await call->ask(question_from(entry), call->stop());
      if (auto* given = std::get_if<Success>(&answer)) {
        request.input_responses.set(key, std::move(given->result));
      } else {
        failure = std::get<Error>(std::move(answer));
      }
    }
    if (needed.questions.empty()) co_await sleep_for(pause_before_bare_retry, call->stop());
    if (call->stop().stop_requested()) break;
    if (failure && std::exchange(failed_before, true)) {
      ending.message = "The server needs input that the client did not give: " + failure->message;
      break;
    }

    request.state = std::move(needed.state);
    Reply reply = co_await service->handle(request, call, call->stop());
    auto* again = std::get_if<InputRequired>(&reply);
    if (again == nullptr) co_return reply;
    needed = std::move(*again);
  }
  if (needed.on_abandoned) needed.on_abandoned();
  co_return ending;
}

void Session::notify(Notification notification) {
  if (notification.method != "notifications/initialized") {
    if (service_) service_->notify(std::move(notification));
  } else if (handshake_over_.raised()) {
    backchannel_->open();
  } else {
    initialized_early_ = true;
  }
}

void Session::regroup(std::vector<std::string> groups) {
  client_.groups = std::move(groups);
  retire_service();
}

std::shared_ptr<Service> Session::service() {
  if (closing_.stop_requested()) throw std::runtime_error("the session has ended");
  if (!service_) service_ = edge_->factory(executor_, client_);
  return service_;
}

void Session::retire_service() {
  if (service_) spawn(executor_, close_service(std::exchange(service_, nullptr)));
}

Task<> Session::close() {
  closing_.request_stop();
  backchannel_->end();
  if (service_) co_await close_service(std::exchange(service_, nullptr));
}

}  // namespace autogate::mcp::downstream
