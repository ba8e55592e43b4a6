#include "mcp/downstream/stateless_client.hpp"

#include <algorithm>

#include "mcp/crypto.hpp"
#include "mcp/downstream/shapes.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::downstream {
namespace {

constexpr std::size_t most_capability_sets = 64;
/// While a call is parked, its server's other questions may be impossible to attribute.
constexpr std::chrono::minutes longest_parking{15};

// The first character of a state's content tells what a retry goes on with.
constexpr char service_round = 's';
constexpr char parked_round = 'p';
constexpr char roots_round = 'r';

bool is_session_only(std::string_view method) {
  return method == "initialize" || method == "ping" || method == "logging/setLevel" ||
         method == "resources/subscribe" || method == "resources/unsubscribe";
}

Json supported_versions() { return Json::array({Json::string(revision::stateless)}); }

Error bad_state(const std::string& cause) {
  return {error_code::invalid_params,
          "Invalid requestState: " + cause + ". Send the request again without it."};
}

/// Leaves `request` in the form that a Service takes.
void lift_stateless_parts(Request& request) {
  if (const auto answers = request.params.take("inputResponses")) {
    request.input_responses = Object(*answers);
  }
  if (const auto level = request.meta.take(meta_key::log_level)) {
    request.log_level = level->as_string();
  }
  request.meta.take(meta_key::version);
  request.meta.take(meta_key::capabilities);
  request.meta.take(meta_key::client_info);
}

Reply stateless_failure(Error error, const Request& request, const ClientProfile& client) {
  if (error.code == error_code::unknown_resource) error.code = error_code::invalid_params;
  Object visits = url_questions(error);
  if (visits.empty() || !may_need_input(request.method) ||
      !may_ask(client, question_from(visits.members().front().value))) {
    return error;
  }
  return InputRequired{.questions = std::move(visits)};
}

}  // namespace

bool is_stateless(const Request& request) {
  return request.meta.find(meta_key::version) != nullptr || request.method == "server/discover";
}

std::optional<Error> check_stateless_meta(const Object& meta) {
  const auto lacking = [](std::string_view key) {
    return Error{error_code::invalid_params, "Invalid params: _meta lacks " + std::string(key)};
  };
  const std::optional<std::string> version = meta.string_at(meta_key::version);
  if (!version) return lacking(meta_key::version);
  if (*version != revision::stateless) return unsupported_version(*version);
  const Json* capabilities = meta.find(meta_key::capabilities);
  if (capabilities == nullptr || !capabilities->is_object()) return lacking(meta_key::capabilities);
  return std::nullopt;
}

Error unsupported_version(std::string_view requested) {
  Object data;
  data.set("supported", supported_versions());
  data.set("requested", Json::string(requested));
  return {error_code::unsupported_version, "Unsupported protocol version", data.to_json()};
}

StatelessClient::StatelessClient(Executor executor, std::shared_ptr<const Edge> edge, Client client)
    : executor_(std::move(executor)),
      edge_(std::move(edge)),
      client_(std::move(client)),
      states_(edge_->shared, client_) {}

Task<Answer> StatelessClient::answer(RequestMessage message, std::shared_ptr<Outlet> outlet,
                                     std::stop_token stop) {
  Visit visit{.message = std::move(message), .outlet = std::move(outlet), .stop = std::move(stop)};
  const Json& id = visit.message.id;
  Request& request = visit.message.request;
  if (is_session_only(request.method)) {
    co_return refusal(id, {error_code::unknown_method, "Method not found: " + request.method});
  }
  try {
    visit.binding = bind(request.meta);
    visit.state = request.params.take("requestState");
    lift_stateless_parts(request);
    Reply reply = co_await reply_to(visit);
    if (visit.stop.stop_requested()) co_return Answer{};

    if (auto* error = std::get_if<Error>(&reply)) {
      reply = stateless_failure(std::move(*error), request, visit.binding->profile);
    }
    if (const auto* error = std::get_if<Error>(&reply)) co_return refusal(id, *error);
    if (auto* needed = std::get_if<InputRequired>(&reply)) {
      co_return co_await ask_for_input(visit, std::move(*needed));
    }
    Object result = stateless_result(request.method, std::get<Success>(reply).result);
    if (const auto& info = visit.binding->server_info) {
      set_meta(result, meta_key::server_info, *info);
    }
    co_return Answer{write_result(id, result)};
  } catch (const std::exception& failure) {
    co_return refusal(id, error_from(failure));
  }
}

std::shared_ptr<StatelessClient::Binding> StatelessClient::bind(const Object& meta) {
  if (closing_.stop_requested()) throw std::runtime_error("the gateway is shutting down");
  const Json& capabilities = *meta.find(meta_key::capabilities);
  if (const auto known = bindings_.find(capabilities.text()); known != bindings_.end()) {
    known->second->last_use = ++requests_;
    return known->second;
  }
  if (bindings_.size() == most_capability_sets) unbind_oldest();
  const Json* info = meta.find(meta_key::client_info);
  auto binding = std::make_shared<Binding>();
  binding->profile = {Era::stateless, std::string(revision::stateless),
                      info != nullptr ? info->detached() : Object().to_json(),
                      capabilities.detached()};
  binding->last_use = ++requests_;
  Client client = client_;
  client.profile = binding->profile;
  client.standing = binding->subscriptions;
  binding->service = edge_->factory(executor_, std::move(client));
  bindings_.emplace(capabilities.text(), binding);
  return binding;
}

void StatelessClient::unbind_oldest() {
  const auto age = [](const auto& entry) {
    const bool in_use = entry.second.use_count() > 1;
    return std::pair(in_use, entry.second->last_use);
  };
  const auto oldest = std::ranges::min_element(bindings_, {}, age);
  if (age(*oldest).first) {
    throw std::runtime_error("the limit is " + std::to_string(most_capability_sets) +
                             " different sets of client capabilities at a time");
  }
  spawn(executor_, close_service(bindings_.extract(oldest).mapped()->service));
}

Task<Reply> StatelessClient::reply_to(Visit& visit) {
  const std::string& method = visit.message.request.method;
  if (method == "server/discover") return discover(visit);
  if (method == "subscriptions/listen") {
    return visit.binding->subscriptions->listen(visit.binding->service, visit.message, visit.outlet,
                                                visit.stop);
  }
  return visit.state && !visit.state->is_null() ? retry(visit) : begin(visit);
}

Task<Reply> StatelessClient::discover(Visit& visit) {
  Reply reply = co_await visit.binding->service->describe(visit.stop);
  if (auto* described = std::get_if<Success>(&reply)) {
    Object fields(described->result);
    fields.take("protocolVersion");
    visit.binding->server_info = fields.take("serverInfo");
    fields.set("supportedVersions", supported_versions());
    described->result = fields.to_json();
  }
  co_return reply;
}

Task<Reply> StatelessClient::retry(Visit& visit) {
  Request& request = visit.message.request;
  const std::variant<std::string, Failure> redeemed =
      co_await states_.redeem(request, visit.state->as_string().value_or(""));
  const auto* content = std::get_if<std::string>(&redeemed);
  if (content == nullptr) co_return bad_state(std::get<Failure>(redeemed).message);

  if (content->front() == parked_round) {
    const auto parked = parked_.extract(content->substr(1));
    if (!parked) {
      co_return Error{error_code::internal,
                      "The call that asked is no longer here, and its outcome is unknown. A server "
                      "that asks questions in a session needs the retry within 15 minutes, and on "
                      "the same replica."};
    }
    parked.mapped()->resumed.raise();
    parked.mapped()->call->attach(request, visit.outlet);
    co_return co_await follow(visit, parked.mapped()->call);
  }
  if (content->front() == service_round) {
    request.state = content->substr(1);
  } else if (const auto roots = request.input_responses.take("roots")) {
    co_await visit.binding->subscriptions->supply_roots(visit.binding->service, *roots, visit.stop);
  }
  co_return co_await begin(visit);
}

Task<Reply> StatelessClient::begin(Visit& visit) {
  const Request& request = visit.message.request;
  Binding& binding = *visit.binding;
  if (visit.stop.stop_requested()) co_return Error{};
  if (running_ >= edge_->limits.pending_requests) co_return too_many_requests(edge_->limits);

  if (!request.state && request.input_responses.empty() && may_need_input(request.method) &&
      binding.subscriptions->take_wish_for_roots()) {
    const Request question{.method = "roots/list"};
    InputRequired needed{.state = std::string(1, roots_round)};
    needed.questions.set("roots", stateless_question(question));
    if (may_ask(binding.profile, question)) co_return needed;
  }
  const auto call = std::make_shared<StatelessCall>(binding.profile, binding.subscriptions);
  call->attach(request, visit.outlet);
  spawn(executor_, run(shared_from_this(), visit.binding, request, call));
  co_return co_await follow(visit, call);
}

Task<> StatelessClient::run(std::shared_ptr<StatelessClient> self, std::shared_ptr<Binding> binding,
                            Request request, std::shared_ptr<StatelessCall> call) {
  ++self->running_;
  Reply reply;
  try {
    reply = co_await binding->service->handle(std::move(request), call, call->stop());
  } catch (const std::exception& failure) {
    reply = error_from(failure);
  }
  --self->running_;
  if (auto* needed = std::get_if<InputRequired>(&reply); needed != nullptr && needed->state) {
    needed->state->insert(0, 1, service_round);
  }
  call->finish(std::move(reply));
}

Task<Reply> StatelessClient::follow(Visit& visit, std::shared_ptr<StatelessCall> call) {
  co_await call->wait(visit.stop);
  if (call->reply()) co_return std::move(*call->reply());
  if (visit.stop.stop_requested()) co_return Error{};

  const std::string name = to_hex(random_bytes(16));
  const auto parked = std::make_shared<Parked>();
  parked->call = call;
  parked_.emplace(name, parked);
  spawn(executor_, keep_parked(shared_from_this(), name, parked));
  co_return InputRequired{call->present_questions(), parked_round + name,
                          [call] { call->cancel(); }};
}

Task<> StatelessClient::keep_parked(std::shared_ptr<StatelessClient> self, std::string name,
                                    std::shared_ptr<Parked> parked) {
  const Deadline expiry = Clock::now() + longest_parking;
  co_await parked->resumed.wait(self->closing_.get_token(), expiry);
  if (self->parked_.erase(name) > 0) parked->call->cancel();
}

Task<Answer> StatelessClient::ask_for_input(Visit& visit, InputRequired needed) {
  Object result;
  result.set("resultType", Json::string("input_required"));
  if (!needed.questions.empty()) result.set("inputRequests", needed.questions.to_json());
  if (needed.state) {
    try {
      const std::string state = co_await states_.issue(visit.message.request, *needed.state);
      result.set("requestState", Json::string(state));
    } catch (const std::exception&) {
      if (needed.on_abandoned) needed.on_abandoned();
      throw;
    }
  }
  if (!visit.stop.stop_requested()) co_return Answer{write_result(visit.message.id, result)};
  if (needed.on_abandoned) needed.on_abandoned();
  co_return Answer{};
}

void StatelessClient::end_subscriptions() {
  for (const auto& [capabilities, binding] : bindings_) binding->subscriptions->end();
}

Task<> StatelessClient::close() {
  closing_.request_stop();
  end_subscriptions();
  const auto bindings = std::exchange(bindings_, {});
  std::vector<Task<>> closings;
  closings.reserve(bindings.size());
  for (const auto& [capabilities, binding] : bindings) {
    closings.push_back(binding->service->close());
  }
  co_await all_of(std::move(closings));
}

}  // namespace autogate::mcp::downstream
