#include "gateway/team/routes.hpp"

#include <algorithm>

#include <boost/url/pct_string_view.hpp>

#include "gateway/team/console/http.hpp"
#include "gateway/team/responses.hpp"
#include "mcp/crypto.hpp"

namespace autogate::team {
namespace {

using mcp::http::find_header;
using Visit = std::variant<mcp::Visitor, mcp::http::Response>;

bool is_at_or_below(std::string_view path, std::string_view root) {
  return path.starts_with(root) && (path.size() == root.size() || path[root.size()] == '/');
}

/// The SERVER of `/mcp/SERVER` or `/sse/SERVER`, or empty.
std::string server_in(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  const std::string_view name = path.substr(std::min(path.find('/', 1), path.size() - 1) + 1);
  const auto encoded = boost::urls::make_pct_string_view(name);
  return encoded ? encoded->decode() : std::string(name);
}

/// The gateway's address as the client knows it.
std::string public_origin(const config::Settings& settings, const mcp::http::Request& request) {
  if (!settings.team->serve.public_url.empty()) return settings.team->serve.public_url;
  const std::string host(find_header(request.headers, "Host").value_or(""));
  const std::optional<config::Oidc>& oidc = settings.team->auth.oidc;
  const bool secure = !settings.team->serve.certificate_file.empty() ||
                      find_header(request.headers, "X-Forwarded-Proto") == "https" ||
                      (oidc && is_at_or_below(oidc->audience, "https://" + host));
  return (secure ? "https://" : "http://") + host;
}

/// `resource` is the path of the MCP endpoint whose tokens are good for this request.
mcp::Task<Visit> identify(const Routes& routes, const mcp::http::Request& request,
                          std::string_view resource) {
  std::string url = public_origin(*routes.settings.current(), request).append(resource);
  Admission admission =
      co_await routes.identities.admit(bearer_token(request.headers), std::move(url));
  if (auto* refusal = std::get_if<mcp::http::Response>(&admission)) {
    routes.metrics.count_refused_credential();
    co_return std::move(*refusal);
  }
  auto& identity = std::get<Identity>(admission);
  // A session keeps the groups that it was opened with, but a key's are to follow the settings.
  if (routes.identities.is_key(identity.principal)) identity.groups.clear();
  co_return mcp::Visitor{std::move(identity.principal), std::move(identity.groups)};
}

bool offers_server(const Routes& routes, const mcp::Visitor& visitor) {
  const auto settings = routes.settings.of(visitor.principal, visitor.groups);
  return std::ranges::count(settings->servers, visitor.endpoint, &config::Server::name) > 0;
}

mcp::Task<bool> store_answers(store::Store& store) {
  try {
    co_await store.records->get("ready:probe");
    co_return true;
  } catch (const store::Unavailable&) {
    co_return false;
  }
}

mcp::Task<mcp::http::Response> readiness(const Routes& routes) {
  std::string problem = routes.settings.current()->lockdown;
  if (!routes.identities.has_reached_issuer()) problem = "the issuer's keys have not been reached";
  if (!co_await store_answers(routes.store)) problem = "the store cannot be reached";
  if (!problem.empty()) co_return responses::error(503, problem);
  co_return responses::json(200, {{"status", "ready"}});
}

mcp::Task<mcp::http::Response> metrics_page(const Routes& routes) {
  const bool store_up = co_await store_answers(routes.store);
  const Metrics::Condition condition{routes.hub.health(), store_up, routes.settings.is_stale()};
  mcp::http::Response response{.body = routes.metrics.text(condition)};
  response.headers.emplace_back("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
  co_return response;
}

mcp::http::Response policy_page(const config::Settings& settings,
                                const mcp::http::Request& request) {
  if (!settings.lockdown.empty()) return responses::error(503, settings.lockdown);
  std::string text = config::published_policy(settings);
  const std::string etag = '"' + mcp::to_hex(mcp::sha256(text)) + '"';
  mcp::http::Headers headers{{"ETag", etag}, {"Cache-Control", "private, no-cache"}};
  if (find_header(request.headers, "If-None-Match").value_or("").find(etag) != std::string::npos) {
    return {304, std::move(headers)};
  }
  headers.emplace_back("Content-Type", "application/json");
  return {200, std::move(headers), std::move(text)};
}

mcp::http::Response metadata_page(const Routes& routes, const mcp::http::Request& request) {
  const std::string_view resource = console::path_of(request).substr(resource_metadata_path.size());
  const std::string url = public_origin(*routes.settings.current(), request)
                              .append(resource.empty() ? "/mcp" : resource);
  const std::optional<boost::json::object> metadata = routes.identities.resource_metadata(url);
  return metadata ? responses::json(200, *metadata)
                  : responses::error(404, "this gateway has no OAuth issuer");
}

mcp::Task<> serve_open_page(const Routes& routes, mcp::http::Exchange& exchange) {
  const std::string_view path = console::path_of(exchange.request());
  if (path == "/healthz") {
    exchange.respond(responses::json(200, {{"status", "alive"}}));
  } else if (path == "/readyz") {
    exchange.respond(co_await readiness(routes));
  } else {
    exchange.respond(metadata_page(routes, exchange.request()));
  }
}

bool is_protocol_path(std::string_view path) {
  return is_at_or_below(path, "/mcp") || is_at_or_below(path, "/sse");
}

mcp::Task<> serve_guarded_page(const Routes& routes, mcp::http::Exchange& exchange,
                               mcp::Visitor visitor) {
  const std::string_view path = console::path_of(exchange.request());
  if (path == "/metrics") {
    exchange.respond(co_await metrics_page(routes));
  } else if (path == "/policy") {
    const auto settings = routes.settings.of(visitor.principal, visitor.groups);
    exchange.respond(policy_page(*settings, exchange.request()));
  } else {
    exchange.respond(responses::error(404, "there is no such server"));
  }
}

/// No coroutine, so that a call pays for no frame here.
mcp::Task<> serve_visitor(const Routes& routes, mcp::http::Exchange& exchange,
                          mcp::Visitor visitor) {
  const std::string_view path = console::path_of(exchange.request());
  if (is_protocol_path(path)) {
    visitor.endpoint = server_in(path);
    if (visitor.endpoint.empty() || offers_server(routes, visitor)) {
      return path.starts_with("/mcp") ? routes.endpoint.serve(exchange, std::move(visitor))
                                      : routes.endpoint.serve_legacy(exchange, std::move(visitor));
    }
  }
  return serve_guarded_page(routes, exchange, std::move(visitor));
}

mcp::Task<> serve_if_admitted(const Routes& routes, mcp::http::Exchange& exchange) {
  std::string_view resource = console::path_of(exchange.request());
  if (!is_protocol_path(resource)) resource = "/mcp";
  Visit visit = co_await identify(routes, exchange.request(), resource);
  if (auto* visitor = std::get_if<mcp::Visitor>(&visit)) {
    co_await serve_visitor(routes, exchange, std::move(*visitor));
  } else {
    exchange.respond(std::get<mcp::http::Response>(std::move(visit)));
  }
}

}  // namespace

mcp::Task<> Routes::handle(mcp::http::Exchange& exchange) const {
  const std::string_view path = console::path_of(exchange.request());
  if (is_protocol_path(path) || path == "/metrics" || path == "/policy") {
    if (identities.required()) return serve_if_admitted(*this, exchange);
    return serve_visitor(*this, exchange, {.principal = std::string(gate::local_principal)});
  }
  if (path == "/healthz" || path == "/readyz" || is_at_or_below(path, resource_metadata_path)) {
    return serve_open_page(*this, exchange);
  }
  return console.handle(exchange);
}

}  // namespace autogate::team
