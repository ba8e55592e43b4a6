#include "gateway/routing/connection.hpp"

#include <boost/json.hpp>

#include "mcp/revision.hpp"

namespace autogate::routing {
namespace {

mcp::Launch launch_of(const config::Settings& settings, const config::Server& server) {
  return {.command = server.command,
          .arguments = server.args,
          .environment = server.env,
          .inherits_environment = !settings.serving,
          .directory = server.cwd};
}

mcp::Remote remote_of(const config::Settings& settings, const config::Server& server) {
  using Transport = mcp::Remote::Transport;
  Transport transport = Transport::detect;
  if (server.transport == "http") transport = Transport::streamable;
  if (server.transport == "sse") transport = Transport::sse;
  return {.url = server.url,
          .transport = transport,
          .headers = {server.headers.begin(), server.headers.end()},
          .ca_file = server.ca_file,
          .oauth = {.client_id = server.oauth.client_id,
                    .client_secret = server.oauth.client_secret,
                    .scopes = server.oauth.scopes,
                    .client_credentials = server.oauth.client_credentials,
                    .token_directory = settings.state_directory + "/tokens"}};
}

boost::json::value target_key(const mcp::Launch& launch) {
  return boost::json::value_from(
      std::tie(launch.command, launch.arguments, launch.environment, launch.directory));
}

boost::json::value target_key(const mcp::Remote& remote) {
  const auto transport = static_cast<int>(remote.transport);
  const mcp::OAuthClient& oauth = remote.oauth;
  return boost::json::value_from(std::tie(remote.url, transport, remote.headers, remote.ca_file,
                                          oauth.client_id, oauth.client_secret, oauth.scopes,
                                          oauth.client_credentials));
}

}  // namespace

mcp::Limits limits_of(const config::Settings& settings) {
  return {.message_bytes = settings.limits.message_bytes,
          .depth = settings.limits.depth,
          .pending_requests = settings.limits.pending_calls,
          .idle_session = settings.limits.idle_session};
}

mcp::UpstreamOptions upstream_options(const config::Settings& settings,
                                      const config::Server& server) {
  mcp::UpstreamOptions options{.name = server.name,
                               .target = launch_of(settings, server),
                               .shared = server.shared && settings.serving,
                               .start_timeout = server.start_timeout,
                               .limits = limits_of(settings)};
  if (!server.url.empty()) options.target = remote_of(settings, server);
  if (server.era == "session") options.era = mcp::Era::session;
  if (server.era == "stateless") options.era = mcp::Era::stateless;
  return options;
}

std::string connection_key(const mcp::UpstreamOptions& options) {
  return boost::json::serialize(boost::json::array{
      options.name, std::visit([](const auto& to) { return target_key(to); }, options.target),
      options.era ? static_cast<int>(*options.era) : -1, options.shared});
}

mcp::Json own_info() {
  return mcp::Json::of({{"name", "autogate"}, {"version", AUTOGATE_VERSION}});
}

mcp::ClientProfile own_profile(const boost::json::object& capabilities) {
  return {.version = std::string(mcp::revision::latest_session),
          .info = own_info(),
          .capabilities = mcp::Json::of(capabilities)};
}

mcp::Json without_tasks(const mcp::Json& capabilities) {
  mcp::Object declared(capabilities);
  declared.take("tasks");
  mcp::Object extensions = declared.object_at("extensions");
  if (extensions.take("io.modelcontextprotocol/tasks")) {
    declared.set("extensions", extensions.to_json());
  }
  return declared.to_json();
}

mcp::Reply empty_success() { return mcp::Success{mcp::Object().to_json()}; }

mcp::Task<mcp::Reply> Unattended::ask(mcp::Request request, std::stop_token /*stop*/) {
  co_return mcp::Error{.code = mcp::error_code::unknown_method,
                       .message = "there is no one client to ask " + request.method};
}

}  // namespace autogate::routing
