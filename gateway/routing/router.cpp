#include "gateway/routing/router.hpp"

#include "gateway/routing/connection.hpp"
#include "gateway/routing/resources.hpp"
#include "gateway/routing/tools.hpp"
#include "policy/text.hpp"

namespace autogate::routing {
namespace {

mcp::Task<mcp::Reply> ready(mcp::Reply reply) { co_return reply; }

mcp::Task<> retire(std::shared_ptr<Backend> backend) { co_await backend->close(); }

mcp::Task<mcp::Reply> describe_lone(Passage passage) {
  Backend& backend = *passage.lone_backend();
  if (auto error = co_await outcome_of(backend.inquire_description(), passage.stop)) {
    co_return std::move(*error);
  }
  mcp::Object description = *backend.description();
  // A shared server's revision was settled without this client.
  if (backend.shelf().server.shared && passage.settings->serving)
    description.take("protocolVersion");
  if (const mcp::Json* capabilities = description.find("capabilities");
      capabilities != nullptr && !backend.shelf().relays_tasks) {
    description.set("capabilities", without_tasks(*capabilities));
  }
  co_return mcp::Success{description.to_json()};
}

mcp::Task<mcp::Reply> pass_to_lone(Passage passage) {
  co_return co_await passage.forward_to(*passage.lone_backend());
}

mcp::Task<mcp::Reply> route_among_several(Passage passage) {
  const mcp::Object& params = passage.request.params;
  const std::string& method = passage.request.method;
  if (const std::optional<List> list = list_asked_by(method)) {
    return merged_list(std::move(passage), *list);
  }
  if (method == "prompts/get") return route_to_prompt(std::move(passage));
  if (method == "completion/complete") {
    std::optional<std::string> uri = params.object_at("ref").string_at("uri");
    return uri ? route_to_resource(std::move(passage), std::move(*uri))
               : route_to_prompt(std::move(passage));
  }
  if (method == "resources/subscribe" || method == "resources/unsubscribe") {
    std::string uri = params.string_at("uri").value_or("");
    return route_to_resource(std::move(passage), std::move(uri));
  }
  if (method == "logging/setLevel") return ready(tell_all(passage, "logging"));
  return ready(mcp::Error{.code = mcp::error_code::unknown_method,
                          .message = "Method not found: " + policy::shorten(method, 200)});
}

}  // namespace

Router::Router(std::shared_ptr<const Scope> scope) : scope_(std::move(scope)) {}

std::shared_ptr<Backend> Router::backend_for(const config::Server& server) const {
  mcp::UpstreamOptions options = upstream_options(*settings_, server);
  const bool prefixes = settings_->prefixes_names && scope_->client.endpoint.empty();
  Shelf shelf{.server = server,
              .naming = prefixes ? Naming(*settings_, server.name) : Naming(),
              .relays_tasks =
                  !prefixes && !options.shared && scope_->client.profile.era == mcp::Era::session,
              .settings = settings_};

  const auto kept = std::ranges::find(*backends_, connection_key(options), &Backend::key);
  if (kept == backends_->end()) return Backend::open(scope_, std::move(options), std::move(shelf));
  (*kept)->reshelve(std::move(shelf));
  return *kept;
}

void Router::follow_settings() {
  auto settings = scope_->commons->parts.settings(scope_->client);
  if (settings == settings_ || closed_) return;
  const bool first = settings_ == nullptr;
  settings_ = std::move(settings);

  Backends backends;
  const std::string& endpoint = scope_->client.endpoint;
  for (const config::Server& server : settings_->servers) {
    if (endpoint.empty() || endpoint == server.name) backends.push_back(backend_for(server));
  }
  for (const std::shared_ptr<Backend>& old : *backends_) {
    if (std::ranges::count(backends, old) == 0) mcp::spawn(scope_->worker->executor, retire(old));
  }
  const bool same_servers = backends == *backends_;
  backends_ = std::make_shared<const Backends>(std::move(backends));

  if (first) return;
  scope_->client.standing->notify(change_of(List::tools));
  if (same_servers) return;
  scope_->client.standing->notify(change_of(List::prompts));
  scope_->client.standing->notify(change_of(List::resources));
}

Passage Router::passage(mcp::Request request, std::shared_ptr<mcp::Caller> caller,
                        std::stop_token stop) {
  follow_settings();
  return {scope_, settings_, backends_, std::move(request), std::move(caller), std::move(stop)};
}

mcp::Task<mcp::Reply> Router::describe(std::stop_token stop) {
  Passage opening = passage({}, nullptr, stop);
  if (opening.lone_backend() != nullptr) return describe_lone(std::move(opening));
  return merged_description(backends_, std::move(stop));
}

mcp::Task<mcp::Reply> Router::handle(mcp::Request request, std::shared_ptr<mcp::Caller> caller,
                                     std::stop_token stop) {
  if (closed_) return ready(mcp::Error{.message = "the session has ended"});
  Passage next = passage(std::move(request), std::move(caller), std::move(stop));
  const std::string& method = next.request.method;
  if (method == "tools/call") return call_tool(std::move(next));
  if (method == "resources/read") return read_resource(std::move(next));
  if (next.lone_backend() == nullptr) return route_among_several(std::move(next));
  if (method == "tools/list") return list_lone_tools(std::move(next));
  return pass_to_lone(std::move(next));
}

void Router::notify(mcp::Notification notification) {
  // Of several servers, all may hear of new roots; anything else would be meant for one.
  if (backends_->size() > 1 && notification.method != "notifications/roots/list_changed") return;
  for (const std::shared_ptr<Backend>& backend : *backends_) backend->notify(notification);
}

mcp::Task<> Router::close() {
  closed_ = true;
  std::vector<mcp::Task<>> closings;
  for (const std::shared_ptr<Backend>& backend : *backends_) closings.push_back(retire(backend));
  return mcp::all_of(std::move(closings));
}

}  // namespace autogate::routing
