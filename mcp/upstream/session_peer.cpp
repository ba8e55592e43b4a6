#include "mcp/revision.hpp"
#include "mcp/upstream/peer.hpp"

namespace autogate::mcp::upstream {
namespace {

class SessionPeer final : public Peer {
 public:
  using Peer::Peer;

  Task<Reply> handle(const Request& request, std::shared_ptr<Caller> caller, std::stop_token stop,
                     Deadline deadline) override {
    if (request.log_level && !logs_everything_ && capability("logging")) {
      return call_with_logs(request, std::move(caller), std::move(stop), deadline);
    }
    return link().call(request, std::move(caller), std::move(stop), deadline);
  }

  void notify(const Notification& notification) override { link().notify(notification); }

 private:
  /// A stateless client picks a level per request, which a session cannot; its edge filters.
  Task<Reply> call_with_logs(const Request& request, std::shared_ptr<Caller> caller,
                             std::stop_token stop, Deadline deadline) {
    logs_everything_ = true;
    Request set_level{"logging/setLevel"};
    set_level.params.set("level", Json::string("debug"));
    co_await link().call(set_level, nullptr, stop, Clock::now() + std::chrono::seconds(5));
    co_return co_await link().call(request, std::move(caller), stop, deadline);
  }

  bool logs_everything_ = false;
};

Request initialize_request(const ClientProfile& client) {
  const bool names_one = client.era == Era::session && !client.version.empty();
  Request request{"initialize"};
  request.params.set("protocolVersion", Json::string(names_one ? std::string_view(client.version)
                                                               : revision::latest_session));
  request.params.set("capabilities", client.capabilities);
  request.params.set("clientInfo", client.info);
  return request;
}

}  // namespace

Task<Greeting> greet_in_session(std::shared_ptr<Context> context, std::shared_ptr<Link> link,
                                Deadline deadline) {
  const Request request = initialize_request(context->client);
  link->speak(Era::session, "");
  Reply reply = co_await link->call(request, nullptr, {}, deadline);
  if (auto* error = std::get_if<Error>(&reply)) co_return std::move(*error);

  Json description = std::get<Success>(reply).result;
  const std::optional<std::string> version = Object(description).string_at("protocolVersion");
  if (!version) co_return Error{.message = "the result names no protocolVersion"};
  link->speak(Era::session, *version);
  link->notify({"notifications/initialized"});
  co_await link->establish(deadline);
  co_return std::make_shared<SessionPeer>(std::move(link), std::move(description));
}

}  // namespace autogate::mcp::upstream
