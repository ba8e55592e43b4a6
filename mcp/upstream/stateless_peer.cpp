#include <algorithm>

#include "mcp/revision.hpp"
#include "mcp/upstream/peer.hpp"
#include "mcp/upstream/tool_headers.hpp"

namespace autogate::mcp::upstream {
namespace {

Reply empty_success() { return Success{Object().to_json()}; }

bool lists_our_revision(const Json* versions) {
  return versions != nullptr && std::ranges::any_of(versions->elements(), [](const Json& version) {
           return version.as_string() == revision::stateless;
         });
}

/// Adds what every stateless request says of its client.
Request introduced(Request request, const ClientProfile& client) {
  static const Json version = Json::string(revision::stateless);
  request.meta.set(meta_key::version, version);
  request.meta.set(meta_key::capabilities, client.capabilities);
  request.meta.set(meta_key::client_info, client.info);
  return request;
}

Json description_of(const Object& discovered, const std::string& name) {
  Object description;
  description.set("capabilities", discovered.object_at("capabilities").to_json());
  Object info = discovered.object_at("_meta").object_at(meta_key::server_info);
  if (info.empty()) info = discovered.object_at("serverInfo");
  if (info.empty()) info = Object(Json::of({{"name", name}, {"version", "unknown"}}));
  description.set("serverInfo", info.to_json());
  if (const Json* text = discovered.find("instructions")) description.set("instructions", *text);
  return description.to_json();
}

/// One `subscriptions/listen` that is kept open.
class Watch final : public Caller {
 public:
  /// `catch_up` tells the client of whatever it may miss while the stream is down.
  Watch(std::shared_ptr<Context> context, Request listen, std::vector<Notification> catch_up)
      : context_(std::move(context)), listen_(std::move(listen)), catch_up_(std::move(catch_up)) {}

  static Task<> keep_open(std::shared_ptr<Watch> self, std::shared_ptr<Link> link) {
    const std::stop_token stop = self->dropped_.get_token();
    for (unsigned failures = 0; !link->loss(); ++failures) {
      const Deadline began = Clock::now();
      const Reply reply = co_await link->call(self->listen_, self, stop);
      const auto* error = std::get_if<Error>(&reply);
      if (error != nullptr && error->origin == Error::Origin::peer) {
        self->refusal_ = *error;
        break;
      }
      self->has_gap_ = true;
      if (Clock::now() - began > std::chrono::seconds(5)) failures = 0;
      if (!co_await sleep_for(back_off(failures), stop)) break;
    }
    self->settled_.raise();
  }

  /// The server's refusal, if that is how it answers within a moment.
  Task<std::optional<Error>> until_acknowledged() {
    co_await settled_.wait({}, Clock::now() + std::chrono::seconds(2));
    co_return refusal_;
  }

  void drop() { dropped_.request_stop(); }

  void notify(Notification notification) override {
    if (notification.method != "notifications/subscriptions/acknowledged") {
      return context_->tell_client(std::move(notification));
    }
    settled_.raise();
    if (!std::exchange(has_gap_, false)) return;
    for (const Notification& missed : catch_up_) context_->tell_client(missed);
  }

  Task<Reply> ask(Request /*request*/, std::stop_token /*stop*/) override {
    co_return Error{error_code::invalid_request, "A subscription cannot ask for input"};
  }

 private:
  std::shared_ptr<Context> context_;
  Request listen_;
  std::vector<Notification> catch_up_;
  std::stop_source dropped_;
  Signal settled_;
  std::optional<Error> refusal_;
  bool has_gap_ = false;
};

class StatelessPeer final : public Peer {
 public:
  StatelessPeer(std::shared_ptr<Context> context, std::shared_ptr<Link> link, Json description)
      : Peer(std::move(link), std::move(description)), context_(std::move(context)) {}

  ~StatelessPeer() override {
    if (lists_) lists_->drop();
    for (const auto& [uri, watch] : resources_) watch->drop();
  }

  Task<Reply> handle(const Request& request, std::shared_ptr<Caller> caller, std::stop_token stop,
                     Deadline deadline) override {
    if (request.method == "ping") co_return empty_success();
    if (request.method == "logging/setLevel") co_return set_level(request.params);
    if (request.method == "resources/subscribe") co_return co_await subscribe(request.params);
    if (request.method == "resources/unsubscribe") co_return unsubscribe(request.params);

    Request outgoing = dressed(request);
    Reply reply = co_await link().call(outgoing, caller, stop, deadline);
    const auto* error = std::get_if<Error>(&reply);
    if (error != nullptr && error->code == error_code::header_mismatch &&
        request.method == "tools/call" && link().uses_headers()) {
      const http::Headers refused = outgoing.passed_headers;
      co_await learn_all_tools(stop);
      outgoing = dressed(request);
      if (outgoing.passed_headers != refused) {
        reply = co_await link().call(outgoing, caller, stop, deadline);
      }
    }
    co_return undressed(std::move(reply), request.method);
  }

  /// This era has no notification from the client but cancellation.
  void notify(const Notification& /*notification*/) override {}

  Task<> watch_lists() {
    Object wanted;
    std::vector<Notification> catch_up;
    for (const std::string kind : listed_kinds) {
      const Object declared = capability(kind).value_or(Object());
      if (const Json* changes = declared.find("listChanged"); changes && changes->is_true()) {
        wanted.set(kind + "ListChanged", *changes);
        catch_up.push_back({"notifications/" + kind + "/list_changed"});
      }
    }
    if (wanted.empty() || !context_->standing) co_return;
    lists_ = start_watch(wanted, std::move(catch_up));
    co_await lists_->until_acknowledged();
  }

 private:
  [[nodiscard]] Request dressed(const Request& request) const {
    Request outgoing = introduced(request, context_->client);
    if (const auto& level = request.log_level ? request.log_level : log_level_) {
      outgoing.meta.set(meta_key::log_level, Json::string(*level));
    }
    if (!request.input_responses.empty()) {
      outgoing.params.set("inputResponses", request.input_responses.to_json());
    }
    if (request.state) outgoing.params.set("requestState", Json::string(*request.state));
    if (link().uses_headers()) tool_headers_.rebuild(outgoing);
    return outgoing;
  }

  Reply undressed(Reply reply, std::string_view method) {
    const auto* success = std::get_if<Success>(&reply);
    if (success == nullptr || !success->result.is_object()) return reply;
    Object result(success->result);
    const std::string type = result.string_at("resultType").value_or("complete");
    if (type != "complete") return unfinished(type, result);

    result.take("resultType");
    if (context_->client.era == Era::session) {
      result.take("ttlMs");
      result.take("cacheScope");
    }
    if (Object meta = result.object_at("_meta"); meta.take(meta_key::server_info)) {
      result.take("_meta");
      if (!meta.empty()) result.set("_meta", meta.to_json());
    }
    if (method == "tools/list" && link().uses_headers()) tool_headers_.learn(result, *context_);
    return Success{result.to_json()};
  }

  [[nodiscard]] Reply unfinished(const std::string& type, const Object& result) const {
    InputRequired required{result.object_at("inputRequests"), result.string_at("requestState")};
    if (type == "input_required" && (required.state || !required.questions.empty()))
      return required;
    return context_->error("sent an invalid result of type " + type.substr(0, 80),
                           Error::Origin::outcome_unknown);
  }

  Task<> learn_all_tools(std::stop_token stop) {
    constexpr int most_pages = 100;
    Request list{"tools/list"};
    for (int page = 0; page < most_pages; ++page) {
      const Reply reply = co_await handle(list, nullptr, stop, never);
      const auto* success = std::get_if<Success>(&reply);
      if (success == nullptr) break;
      const std::optional<std::string> cursor = Object(success->result).string_at("nextCursor");
      if (!cursor) break;
      list.params.set("cursor", Json::string(*cursor));
    }
  }

  Reply set_level(const Object& params) {
    std::optional<std::string> level = params.string_at("level");
    if (!level) return Error{error_code::invalid_params, R"("level" must be a string)"};
    log_level_ = std::move(level);
    return empty_success();
  }

  std::shared_ptr<Watch> start_watch(const Object& wanted, std::vector<Notification> catch_up) {
    Request listen{"subscriptions/listen"};
    listen.params.set("notifications", wanted.to_json());
    auto watch = std::make_shared<Watch>(context_, dressed(listen), std::move(catch_up));
    context_->start_chore(nullptr, Watch::keep_open(watch, link().shared_from_this()));
    return watch;
  }

  /// A stream per resource, so that changing one subscription leaves no gap in the others.
  Task<Reply> subscribe(const Object& params) {
    const std::optional<std::string> uri = params.string_at("uri");
    if (!uri) co_return Error{error_code::invalid_params, R"("uri" must be a string)"};
    if (resources_.contains(*uri)) co_return empty_success();
    if (const std::size_t limit = context_->options.limits.pending_requests;
        resources_.size() >= limit) {
      co_return context_->error(
          "has reached the limit of " + std::to_string(limit) + " subscriptions",
          Error::Origin::not_sent);
    }
    Object wanted;
    wanted.set("resourceSubscriptions", Json::of(boost::json::array(1, boost::json::value(*uri))));
    std::vector<Notification> catch_up(1, Notification{"notifications/resources/updated"});
    catch_up.front().params.set("uri", Json::string(*uri));
    const std::shared_ptr<Watch> watch = start_watch(wanted, std::move(catch_up));
    resources_.emplace(*uri, watch);

    std::optional<Error> refusal = co_await watch->until_acknowledged();
    if (!refusal) co_return empty_success();
    unsubscribe(params);
    co_return std::move(*refusal);
  }

  Reply unsubscribe(const Object& params) {
    if (const auto entry = resources_.extract(params.string_at("uri").value_or(""))) {
      entry.mapped()->drop();
    }
    return empty_success();
  }

  std::shared_ptr<Context> context_;
  std::optional<std::string> log_level_;
  ToolHeaders tool_headers_;
  std::shared_ptr<Watch> lists_;
  std::map<std::string, std::shared_ptr<Watch>> resources_;
};

/// As a server does whose replicas are in the middle of an upgrade.
bool refuses_what_it_supports(const Reply& reply) {
  const auto* error = std::get_if<Error>(&reply);
  return error != nullptr && error->code == error_code::unsupported_version && error->data &&
         lists_our_revision(Object(*error->data).find("supported"));
}

}  // namespace

Task<Greeting> greet_statelessly(std::shared_ptr<Context> context, std::shared_ptr<Link> link,
                                 Deadline deadline) {
  Request discover = introduced({"server/discover"}, context->client);
  discover.passed_headers = request_headers(discover.method, discover.params);
  link->speak(Era::stateless, std::string(revision::stateless));
  Reply reply = co_await link->call(discover, nullptr, {}, deadline);
  if (refuses_what_it_supports(reply)) reply = co_await link->call(discover, nullptr, {}, deadline);
  if (auto* error = std::get_if<Error>(&reply)) co_return std::move(*error);

  const Object discovered(std::get<Success>(reply).result);
  if (!lists_our_revision(discovered.find("supportedVersions"))) {
    co_return Error{error_code::unsupported_version,
                    "it does not support revision " + std::string(revision::stateless)};
  }
  co_await link->establish(deadline);
  Json description = description_of(discovered, context->options.name);
  auto peer = std::make_shared<StatelessPeer>(context, std::move(link), std::move(description));
  co_await peer->watch_lists();
  co_return peer;
}

}  // namespace autogate::mcp::upstream
