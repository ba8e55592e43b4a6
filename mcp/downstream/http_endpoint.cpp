#include "mcp/downstream/http_endpoint.hpp"

#include <algorithm>

#include "mcp/crypto.hpp"
#include "mcp/downstream/http_checks.hpp"
#include "mcp/downstream/http_reply.hpp"
#include "mcp/downstream/lodging.hpp"
#include "mcp/mirror.hpp"
#include "mcp/quota.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::downstream {
namespace {

constexpr std::string_view session_header = "Mcp-Session-Id";
constexpr std::string_view legacy_query = "?sessionId=";

RequestMessage* lone_request(Packet& packet) {
  return packet.batch ? nullptr : std::get_if<RequestMessage>(&packet.messages.front());
}

void pass_headers(const http::Headers& headers, Request& request) {
  for (const auto& [name, value] : headers) {
    if (http::same_name(name, "traceparent") || http::same_name(name, "tracestate") ||
        (request.mirrors_parameters && is_parameter_header(name))) {
      request.passed_headers.emplace_back(name, value);
    }
  }
}

/// Returns whether the packet holds a request.
bool pass_headers(const http::Headers& headers, Packet& packet) {
  bool any = false;
  for (Message& message : packet.messages) {
    auto* call = std::get_if<RequestMessage>(&message);
    if (call != nullptr) pass_headers(headers, call->request);
    any = any || call != nullptr;
  }
  return any;
}

bool belongs_to(const Client& client, const Visitor& visitor) {
  return client.principal == visitor.principal && client.endpoint == visitor.endpoint;
}

std::string text_of_stray(const Message& message) {
  const auto* response = std::get_if<ResponseMessage>(&message);
  return response != nullptr ? write_response(response->id, response->reply)
                             : write_notification(std::get<Notification>(message));
}

/// Holds the session's standing stream open, in place of any earlier one.
Task<> hold_stream(http::Exchange& exchange, HttpReply& reply,
                   std::shared_ptr<HostedSession> session) {
  const Presence::Stay stay(session->presence, exchange.disconnected());
  const auto ended = std::make_shared<Signal>();
  session->end_stream();
  session->stream_end = ended;
  session->stream = reply.outlet();
  session->dispatcher.session().backchannel().attach(session->stream);
  co_await ended->wait(exchange.disconnected());
}

Task<> nothing_more() { co_return; }

}  // namespace

/// Takes each request to the worker where its client lives. The visitor is kept by value, since it
/// must outlive a suspension.
class HttpRouter {
 public:
  HttpRouter(const std::vector<Executor>& workers, std::shared_ptr<const Edge> edge,
             std::size_t sessions_per_principal)
      : edge_(std::move(edge)), sessions_per_principal_(sessions_per_principal) {
    for (const Executor& worker : workers) {
      lodgings_.push_back(std::make_shared<Lodging>(worker, edge_));
    }
  }

  Task<> serve(http::Exchange& exchange, Visitor visitor) {
    const http::Request& request = exchange.request();
    const auto version = http::find_header(request.headers, version_header);
    const auto id = http::find_header(request.headers, session_header);
    const bool sessionless = version && !revision::is_session(*version);
    if (request.method == "POST") {
      if (!admit_content_type(exchange)) return nothing_more();
      if (sessionless) {
        if (moved(exchange, visitor.principal + visitor.endpoint)) return nothing_more();
      } else if (id && moved(exchange, *id)) {
        return nothing_more();
      }
      return post_to(exchange, std::move(visitor), sessionless);
    }
    if ((request.method != "GET" && request.method != "DELETE") || version == revision::stateless ||
        (!id && !version)) {
      refuse_method(exchange, id ? "GET, POST, DELETE" : "POST");
    } else if (sessionless) {
      respond_with_error(exchange, 400, unsupported_version(*version));
    } else if (!id) {
      refuse(exchange, 400, "The Mcp-Session-Id header is missing");
    } else if (!moved(exchange, *id)) {
      return in_session(exchange, std::move(visitor), std::string(*id), {});
    }
    return nothing_more();
  }

  Task<> serve_legacy(http::Exchange& exchange, Visitor visitor) {
    const http::Request& request = exchange.request();
    if (request.method == "GET") return open_legacy(exchange, std::move(visitor));
    const std::size_t query = request.target.find(legacy_query);
    if (request.method != "POST" || query == std::string::npos) {
      refuse_method(exchange, "GET");
      return nothing_more();
    }
    std::string id = request.target.substr(query + legacy_query.size());
    id.resize(std::min(id.find('&'), id.size()));
    if (!admit_content_type(exchange) || moved(exchange, id)) return nothing_more();
    return post_legacy(exchange, std::move(visitor), std::move(id));
  }

  /// From any thread.
  void take_broadcast(std::string_view message) {
    std::optional<Relayed> relayed = read_relayed(message);
    if (!relayed) return;
    const auto& lodging = lodgings_[home_of(relayed->session)];
    post(lodging->executor(), [lodging, news = std::move(*relayed)]() mutable {
      lodging->take_relayed(std::move(news));
    });
  }

  Task<> on_every_worker(Task<> (Lodging::*action)()) {
    std::vector<Task<>> tasks;
    tasks.reserve(lodgings_.size());
    for (const auto& lodging : lodgings_) {
      tasks.push_back(run_on(lodging->executor(), (*lodging.*action)()));
    }
    return all_of(std::move(tasks));
  }

 private:
  [[nodiscard]] std::size_t home_of(std::string_view name) const {
    return std::hash<std::string_view>()(name) % lodgings_.size();
  }

  [[nodiscard]] Lodging& here(const http::Exchange& exchange) const {
    return *lodgings_[exchange.worker()];
  }

  bool moved(http::Exchange& exchange, std::string_view name) const {
    const std::size_t home = home_of(name);
    if (home == exchange.worker()) return false;
    exchange.move_to(home);
    return true;
  }

  /// Null, with the client told, if its principal has too many.
  std::shared_ptr<HostedSession> host(http::Exchange& exchange, SessionRecord record,
                                      const Json& request) {
    Quota::Share share = sessions_.take(record.client.principal, sessions_per_principal_);
    if (share) return here(exchange).host(std::move(record), std::move(share));
    const Error error{error_code::internal,
                      "Too many sessions: serve.sessionsPerPrincipal allows " +
                          std::to_string(sessions_per_principal_)};
    respond_with_error(exchange, 429, error, request);
    return nullptr;
  }

  /// Its id is one whose home is the worker that has the connection.
  std::shared_ptr<HostedSession> new_session(http::Exchange& exchange, const Visitor& visitor,
                                             Transport transport, const Json& request) {
    std::string id;
    do {
      id = to_hex(random_bytes(16));
    } while (home_of(id) != exchange.worker());
    return host(exchange,
                {{visitor.principal, visitor.groups, visitor.endpoint, std::move(id)}, transport},
                request);
  }

  /// False, with the session ended and the client told, if the store is away.
  Task<bool> publish(http::Exchange& exchange, std::shared_ptr<HostedSession> session, Json id) {
    if (!edge_->shared->has_replicas()) co_return true;
    SessionRecord record{session->client(), session->transport};
    try {
      co_await save_record(edge_, std::move(record));
      co_return true;
    } catch (const std::exception& failure) {
      here(exchange).end(session->client().session);
      respond_with_error(exchange, 503, error_from(failure), id);
      co_return false;
    }
  }

  Task<> post_to(http::Exchange& exchange, Visitor visitor, bool sessionless) {
    http::Request& request = exchange.request();
    Packet packet = read_packet(std::exchange(request.body, {}), edge_->limits);
    if (refuse_if_malformed(exchange, packet)) return nothing_more();
    RequestMessage* call = lone_request(packet);
    const auto id = http::find_header(request.headers, session_header);

    if (call != nullptr && (sessionless || is_stateless(call->request))) {
      const auto error = check_stateless(request.headers, call->request);
      if (!error) return answer_stateless(exchange, std::move(visitor), std::move(*call));
      respond_with_error(exchange, 400, *error, call->id);
    } else if (sessionless) {
      acknowledge_stateless(exchange, packet);
    } else if (call != nullptr && call->request.method == "initialize") {
      return initialize(exchange, std::move(visitor), std::move(packet));
    } else if (id) {
      return in_session(exchange, std::move(visitor), std::string(*id), std::move(packet));
    } else {
      refuse(exchange, 400, "The Mcp-Session-Id header is missing: initialize first",
             call != nullptr ? call->id : Json());
    }
    return nothing_more();
  }

  static void acknowledge_stateless(http::Exchange& exchange, const Packet& packet) {
    const std::string_view version = *http::find_header(exchange.request().headers, version_header);
    if (version != revision::stateless) {
      respond_with_error(exchange, 400, unsupported_version(version));
    } else if (packet.batch || !std::holds_alternative<Notification>(packet.messages.front())) {
      refuse(exchange, 400, "This revision has neither batches nor responses from a client");
    } else {
      exchange.respond({.status = 202});
    }
  }

  Task<> answer_stateless(http::Exchange& exchange, Visitor visitor, RequestMessage call) {
    const auto hosted = here(exchange).stateless(visitor);
    const Presence::Stay stay(hosted->presence, exchange.disconnected());
    HttpReply reply(exchange);
    if (call.request.method == "subscriptions/listen" && !reply.accepts_stream()) {
      co_return refuse(exchange, 406, "Accept must include text/event-stream", call.id);
    }
    call.request.mirrors_parameters = true;
    pass_headers(exchange.request().headers, call.request);
    Answer answer =
        co_await hosted->client->answer(std::move(call), reply.outlet(), exchange.disconnected());
    reply.finish(stateless_status(answer.error_code), std::move(answer.text));
  }

  Task<> initialize(http::Exchange& exchange, Visitor visitor, Packet packet) {
    const Json id = lone_request(packet)->id;
    const auto session = new_session(exchange, visitor, Transport::streamable, id);
    if (!session) co_return;
    const Presence::Stay stay(session->presence, exchange.disconnected());
    Answer answer = co_await session->dispatcher.receive(std::move(packet), nullptr);
    const bool opened = answer.error_code == 0 && !exchange.disconnected().stop_requested();
    if (opened) {
      const bool published = co_await publish(exchange, session, id);
      if (!published) co_return;
    }
    // Only now, so that no keep-alive comment sends the headers before the outcome is known.
    HttpReply reply(exchange);
    if (opened) {
      reply.add_header(std::string(session_header), session->client().session);
    } else {
      here(exchange).end(session->client().session);
    }
    reply.finish(200, std::move(answer.text));
  }

  /// Null unless the visitor has such a session on this worker.
  std::shared_ptr<HostedSession> find(const http::Exchange& exchange, const Visitor& visitor,
                                      const std::string& id, Transport transport) const {
    auto session = here(exchange).find(id);
    if (!session || session->transport != transport || !belongs_to(session->client(), visitor)) {
      return nullptr;
    }
    if (session->client().groups != visitor.groups) {
      session->dispatcher.session().regroup(visitor.groups);
    }
    return session;
  }

  /// Empty, with the client told, unless the visitor has such a session on some replica.
  Task<std::optional<SessionRecord>> look_up(http::Exchange& exchange, const Visitor& visitor,
                                             std::string id, Transport transport) {
    std::optional<SessionRecord> record;
    try {
      if (edge_->shared->has_replicas()) record = co_await load_record(edge_, std::move(id));
    } catch (const std::exception& failure) {
      respond_with_error(exchange, 503, error_from(failure));
      co_return std::nullopt;
    }
    if (!record || record->transport != transport || !belongs_to(record->client, visitor)) {
      refuse_unknown_session(exchange);
      co_return std::nullopt;
    }
    record->client.groups = visitor.groups;
    co_return record;
  }

  Task<> in_session(http::Exchange& exchange, Visitor visitor, std::string id, Packet packet) {
    auto session = find(exchange, visitor, id, Transport::streamable);
    if (!session) return adopt(exchange, std::move(visitor), std::move(id), std::move(packet));
    const std::string& method = exchange.request().method;
    if (method == "POST") return answer_in_session(exchange, std::move(session), std::move(packet));
    return method == "GET" ? listen(exchange, std::move(session)) : end(exchange, std::move(id));
  }

  Task<> adopt(http::Exchange& exchange, Visitor visitor, std::string id, Packet packet) {
    auto record = co_await look_up(exchange, visitor, id, Transport::streamable);
    if (!record) co_return;
    const auto session = host(exchange, std::move(*record), Json());
    if (!session) co_return;
    session->dispatcher.session().backchannel().open();
    session->renewed = {};
    co_await in_session(exchange, std::move(visitor), std::move(id), std::move(packet));
  }

  Task<> answer_in_session(http::Exchange& exchange, std::shared_ptr<HostedSession> session,
                           Packet packet) {
    const Presence::Stay stay(session->presence, exchange.disconnected());
    const bool has_request = pass_headers(exchange.request().headers, packet);
    for (const Message& message : packet.messages) {
      if (!refers_to_earlier(message) || !edge_->shared->has_replicas() ||
          session->dispatcher.settle(message)) {
        continue;
      }
      const bool relayed =
          co_await relay_or_refuse(exchange, session->client().session, text_of_stray(message));
      if (!relayed) co_return;
    }
    HttpReply reply(exchange);
    Answer answer = co_await session->dispatcher.receive(std::move(packet), reply.outlet());
    if (answer.text.empty() && !has_request) co_return exchange.respond({.status = 202});
    reply.finish(200, std::move(answer.text));
  }

  Task<bool> relay_or_refuse(http::Exchange& exchange, std::string id, std::string text) {
    try {
      co_await relay(edge_, std::move(id), std::move(text));
      co_return true;
    } catch (const std::exception& failure) {
      respond_with_error(exchange, 503, error_from(failure));
      co_return false;
    }
  }

  bool admit_stream(http::Exchange& exchange, const HttpReply& reply) const {
    if (!reply.accepts_stream()) {
      refuse(exchange, 406, "Accept must include text/event-stream");
    } else if (here(exchange).is_draining()) {
      refuse(exchange, 503, "The gateway is shutting down");
    } else {
      return true;
    }
    return false;
  }

  Task<> listen(http::Exchange& exchange, std::shared_ptr<HostedSession> session) {
    HttpReply reply(exchange);
    if (!admit_stream(exchange, reply)) co_return;
    reply.begin_stream();
    co_await hold_stream(exchange, reply, session);
  }

  Task<> end(http::Exchange& exchange, std::string id) {
    here(exchange).end(id);
    try {
      if (edge_->shared->has_replicas()) co_await end_record(edge_, id);
    } catch (const std::exception& failure) {
      co_return respond_with_error(exchange, 503, error_from(failure));
    }
    exchange.respond({.status = 200});
  }

  Task<> open_legacy(http::Exchange& exchange, Visitor visitor) {
    HttpReply reply(exchange);
    if (!admit_stream(exchange, reply)) co_return;
    const auto session = new_session(exchange, visitor, Transport::legacy, Json());
    if (!session) co_return;
    const bool published = co_await publish(exchange, session, Json());
    if (!published) co_return;
    const std::string id = session->client().session;
    const std::string& target = exchange.request().target;
    reply.send_event("endpoint", target.substr(0, target.find('?')).append(legacy_query) + id);
    co_await hold_stream(exchange, reply, session);
    co_await end(exchange, id);
  }

  Task<> post_legacy(http::Exchange& exchange, Visitor visitor, std::string id) {
    std::string body = std::exchange(exchange.request().body, {});
    if (body.empty()) co_return refuse(exchange, 400, "The body is empty");
    if (const auto session = find(exchange, visitor, id, Transport::legacy)) {
      Packet packet = read_packet(std::move(body), edge_->limits);
      if (refuse_if_malformed(exchange, packet)) co_return;
      pass_headers(exchange.request().headers, packet);
      here(exchange).deliver(session, std::move(packet));
    } else {
      const auto record = co_await look_up(exchange, visitor, id, Transport::legacy);
      if (!record) co_return;
      co_await relay_or_refuse(exchange, id, std::move(body));
    }
    exchange.respond({.status = 202});
  }

  std::shared_ptr<const Edge> edge_;
  std::size_t sessions_per_principal_;
  Quota sessions_;
  std::vector<std::shared_ptr<Lodging>> lodgings_;
};

}  // namespace autogate::mcp::downstream

namespace autogate::mcp {

class HttpEndpoint::Router : public downstream::HttpRouter {
  using HttpRouter::HttpRouter;
};

HttpEndpoint::HttpEndpoint(const std::vector<Executor>& workers, ServiceFactory factory,
                           std::shared_ptr<SharedState> shared, Limits limits,
                           std::size_t sessions_per_principal)
    : router_(std::make_shared<Router>(workers,
                                       std::make_shared<const downstream::Edge>(
                                           downstream::Edge{std::move(factory), shared, limits}),
                                       sessions_per_principal)) {
  if (!shared->has_replicas()) return;
  shared->listen([known = std::weak_ptr(router_)](const std::string& message) {
    if (const auto router = known.lock()) router->take_broadcast(message);
  });
}

HttpEndpoint::~HttpEndpoint() = default;

Task<> HttpEndpoint::serve(http::Exchange& exchange, Visitor visitor) {
  return router_->serve(exchange, std::move(visitor));
}

Task<> HttpEndpoint::serve_legacy(http::Exchange& exchange, Visitor visitor) {
  return router_->serve_legacy(exchange, std::move(visitor));
}

Task<> HttpEndpoint::end_idle_streams() {
  return router_->on_every_worker(&downstream::Lodging::end_idle_streams);
}

Task<> HttpEndpoint::close() { return router_->on_every_worker(&downstream::Lodging::close); }

}  // namespace autogate::mcp
