#include "mcp/oauth/login.hpp"

#include <array>
#include <cstdlib>
#include <map>

#include <boost/url/parse.hpp>

#include "mcp/crypto.hpp"
#include "mcp/http/server.hpp"
#include "mcp/message.hpp"
#include "mcp/oauth/grant_file.hpp"
#include "mcp/platform.hpp"
#include "mcp/process.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::oauth {
namespace {

using Query = std::map<std::string, std::string>;

/// Knocks without a token. Some servers let a handshake pass, and guard only what follows.
Task<Result<Challenge>> provoke_challenge(const Party& party, http::Headers headers) {
  const Object greeting(
      Json::of({{"protocolVersion", revision::latest_session},
                {"capabilities", boost::json::object()},
                {"clientInfo", {{"name", "autogate"}, {"version", AUTOGATE_VERSION}}}}));
  const std::array bodies = {write_request(Json::number(1), "initialize", greeting),
                             write_request(Json::number(2), "tools/list", Object()), std::string()};
  headers.emplace_back("Content-Type", "application/json");
  headers.emplace_back("Accept", "application/json, text/event-stream");
  const http::FetchOptions options{.deadline = Clock::now() + std::chrono::seconds(20),
                                   .ca_file = party.ca_file};
  for (const std::string& body : bodies) {
    const char* const method = body.empty() ? "GET" : "POST";
    const http::Opened response =
        co_await party.http->open(method, party.server, headers, body, options);
    if (!response) co_return Failure{response.error().message};
    if (response->status() == 401) co_return challenge_in(response->headers());
  }
  co_return Challenge();
}

std::string scope_to_ask(const Party& party, const Challenge& challenge, const Authority& authority,
                         const Scopes& more) {
  Scopes scopes = party.client.scopes;
  if (scopes.empty()) scopes = challenge.scopes;
  if (scopes.empty()) scopes = authority.resource_scopes;
  if (const auto earlier = GrantFile(party).load();
      earlier && earlier->issuer == authority.issuer && !more.empty()) {
    for (std::string& scope : split_scopes(earlier->scope)) scopes.push_back(std::move(scope));
  }
  scopes.insert(scopes.end(), more.begin(), more.end());
  if (!scopes.empty() && !party.client.client_credentials &&
      authority.lists("scopes_supported", "offline_access")) {
    scopes.emplace_back("offline_access");
  }
  return join_scopes(scopes);
}

std::string preferred_authentication(const Authority& authority) {
  for (const char* method : {"none", "client_secret_basic", "client_secret_post"}) {
    if (authority.lists("token_endpoint_auth_methods_supported", method)) return method;
  }
  return "none";
}

Task<Result<Grant>> register_client(const Party& party, const Authority& authority, Grant grant,
                                    std::string redirect_uri) {
  const Result<http::Url> endpoint = authority.endpoint("registration_endpoint", party);
  if (!endpoint) {
    co_return Failure{endpoint.error().message + ": set oauth.clientId for this server"};
  }
  const std::string asked = preferred_authentication(authority);
  boost::json::object client = {
      {"client_name", "autogate"},
      {"application_type", "native"},
      {"redirect_uris", boost::json::array(1, boost::json::value(redirect_uri))},
      {"grant_types", boost::json::array{"authorization_code", "refresh_token"}},
      {"response_types", boost::json::array(1, "code")},
      {"token_endpoint_auth_method", asked}};
  if (!grant.scope.empty()) client["scope"] = grant.scope;
  http::Request request{"POST", endpoint->text(), {}, std::string(Json::of(client).text())};
  request.headers.emplace_back("Content-Type", "application/json");
  const Result<Object> answer = co_await fetch_object(party, std::move(request));
  if (!answer) co_return Failure{"cannot register as a client: " + answer.error().message};

  grant.client_id = answer->string_at("client_id").value_or("");
  grant.client_secret = answer->string_at("client_secret").value_or("");
  grant.authentication = grant.client_secret.empty()
                             ? "none"
                             : answer->string_at("token_endpoint_auth_method").value_or(asked);
  if (grant.client_id.empty()) co_return Failure{"the registration gave no client id"};
  co_return grant;
}

/// The page on loopback that the browser is sent back to.
class RedirectListener {
 public:
  RedirectListener(const Executor& executor, unsigned short port)
      : server_({executor}, {.port = port, .body_limit = 0},
                [this](http::Exchange& exchange) { return receive(exchange); }) {}

  [[nodiscard]] std::string uri() const {
    return "http://127.0.0.1:" + std::to_string(server_.port()) + "/callback";
  }
  [[nodiscard]] const std::string& state() const { return state_; }

  /// Empty if the user took too long.
  Task<Query> wait() {
    co_await arrived_.wait({}, Clock::now() + std::chrono::minutes(10));
    co_return query_;
  }

  Task<> close() { return server_.drain(Clock::now() + std::chrono::seconds(1)); }

 private:
  Task<> receive(http::Exchange& exchange) {
    Query query;
    if (const auto url = boost::urls::parse_origin_form(exchange.request().target)) {
      for (const auto& field : url->params()) query.emplace(field.key, field.value);
    }
    const bool is_ours = !arrived_.raised() && equal_in_constant_time(query["state"], state_);
    exchange.respond(
        {is_ours ? 200U : 400U,
         {{"Content-Type", "text/plain; charset=utf-8"}, {"Cache-Control", "no-store"}},
         is_ours ? "You can close this page. The terminal shows the result.\n"
                 : "This is not the sign-in that autogate is waiting for.\n"});
    if (!is_ours) co_return;
    query_ = std::move(query);
    arrived_.raise();
  }

  std::string state_ = to_base64url(random_bytes(24));
  Query query_;
  Signal arrived_;
  http::Server server_;
};

std::optional<Failure> fault_in(Query& redirect, const Authority& authority) {
  if (redirect.empty()) return Failure{"nobody signed in within ten minutes"};
  const Json* promise = authority.metadata.find("authorization_response_iss_parameter_supported");
  const bool names_issuer = redirect.contains("iss") || (promise != nullptr && promise->is_true());
  if (names_issuer && redirect["iss"] != authority.issuer) {
    return Failure{"the answer does not come from the issuer " + authority.issuer};
  }
  if (!redirect["code"].empty()) return std::nullopt;
  return Failure{"the sign-in was refused: " + redirect["error"] + " " +
                 redirect["error_description"]};
}

Task<Result<Grant>> authorize(const Party& party, const Authority& authority, Grant blank,
                              RedirectListener& listener, const LoginOptions& options) {
  if (!authority.lists("code_challenge_methods_supported", "S256")) {
    co_return Failure{authority.issuer + " does not support PKCE with S256"};
  }
  const Result<http::Url> page = authority.endpoint("authorization_endpoint", party);
  if (!page) co_return page.error();
  Result<Grant> grant = std::move(blank);
  if (grant->client_id.empty()) {
    grant = co_await register_client(party, authority, std::move(*grant), listener.uri());
    if (!grant) co_return grant;
  }

  const std::string verifier = to_base64url(random_bytes(32));
  const Form question = {{"response_type", "code"},
                         {"client_id", grant->client_id},
                         {"redirect_uri", listener.uri()},
                         {"state", listener.state()},
                         {"code_challenge", to_base64url(sha256(verifier))},
                         {"code_challenge_method", "S256"},
                         {"resource", grant->resource},
                         {"scope", grant->scope}};
  options.show(page->text() + (page->target == page->path() ? "?" : "&") + encode_form(question));
  Query redirect = co_await listener.wait();
  if (std::optional<Failure> fault = fault_in(redirect, authority)) co_return *fault;

  Form form = {{"grant_type", "authorization_code"},
               {"code", redirect["code"]},
               {"redirect_uri", listener.uri()},
               {"code_verifier", verifier}};
  co_return co_await redeem(party, std::move(*grant), std::move(form));
}

Task<Result<Grant>> obtain_grant(const Party& party, const LoginOptions& options) {
  const Result<Challenge> challenge = co_await provoke_challenge(party, options.headers);
  if (!challenge) co_return challenge.error();
  const Result<Authority> authority = co_await discover(party, *challenge);
  if (!authority) co_return authority.error();
  Result<Grant> grant = blank_grant(party, *authority);
  if (!grant) co_return grant;
  grant->scope = scope_to_ask(party, *challenge, *authority, options.more_scopes);
  if (party.client.client_credentials) {
    Form form = {{"grant_type", "client_credentials"}, {"scope", grant->scope}};
    co_return co_await redeem(party, std::move(*grant), std::move(form));
  }

  const Executor executor = co_await boost::asio::this_coro::executor;
  RedirectListener listener(executor, options.port);
  grant = co_await authorize(party, *authority, std::move(*grant), listener, options);
  co_await listener.close();
  co_return grant;
}

}  // namespace

Task<std::optional<Failure>> log_in(Party party, LoginOptions options) {
  const Result<Grant> grant = co_await obtain_grant(party, options);
  if (!grant) co_return grant.error();
  const GrantFile file(party);
  const Descriptor lock = co_await file.lock();
  co_return file.save(*grant);
}

void open_in_browser(const Executor& executor, const std::string& url) {
  const char* const chosen = std::getenv("BROWSER");
  const std::string browser = chosen != nullptr && *chosen != '\0' ? chosen : platform::url_opener;
  // The shell returns at once, and detaches the browser from our terminal's streams.
  const Launch launch{"/bin/sh", {"-c", R"($0 "$1" </dev/null >/dev/null 2>&1 &)", browser, url}};
  const auto started = Process::start(executor, launch, Process::Errors::inherited);
  if (started) started->process->release();
}

}  // namespace autogate::mcp::oauth
