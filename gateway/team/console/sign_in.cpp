#include "gateway/team/console/sign_in.hpp"

#include <algorithm>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "gateway/store/json_lines.hpp"
#include "mcp/crypto.hpp"
#include "mcp/http/client.hpp"
#include "policy/text.hpp"

namespace autogate::team::console {
namespace {

std::string form_text(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string form_of(const mcp::http::Headers& fields) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : fields) pairs.push_back(name + "=" + form_text(value));
  return policy::join(pairs, "&");
}

std::string required_text(const mcp::Object& body, std::string_view key) {
  std::optional<std::string> text = body.string_at(key);
  if (!text) throw Refusal(400, "the body lacks \"" + std::string(key) + "\"");
  return std::move(*text);
}

Request token_request(const SignIn& provider, const mcp::Object& body) {
  Request request{.method = "POST",
                  .target = provider.token_endpoint,
                  .headers = {{"Content-Type", "application/x-www-form-urlencoded"},
                              {"Accept", "application/json"}},
                  .body = form_of({{"grant_type", "authorization_code"},
                                   {"code", required_text(body, "code")},
                                   {"code_verifier", required_text(body, "verifier")},
                                   {"redirect_uri", required_text(body, "redirectUri")}})};
  const config::Oidc& oidc = provider.oidc;
  if (oidc.client_secret.empty()) {
    request.body += "&client_id=" + form_text(oidc.client_id);
  } else {
    const std::string credentials = form_text(oidc.client_id) + ":" + form_text(oidc.client_secret);
    request.headers.emplace_back("Authorization", "Basic " + mcp::to_base64(credentials));
  }
  return request;
}

}  // namespace

Response begin_sign_in(const SignIn& provider, const mcp::Object& body) {
  const std::string state = mcp::to_base64url(mcp::random_bytes(16));
  const std::string verifier = mcp::to_base64url(mcp::random_bytes(32));
  std::vector<std::string> scopes{"openid", "profile", "email"};
  for (const std::string& scope : provider.oidc.scopes) {
    if (std::ranges::count(scopes, scope) == 0) scopes.push_back(scope);
  }
  const std::string& endpoint = provider.authorization_endpoint;
  const std::string query = form_of({{"response_type", "code"},
                                     {"client_id", provider.oidc.client_id},
                                     {"redirect_uri", required_text(body, "redirectUri")},
                                     {"scope", policy::join(scopes, " ")},
                                     {"state", state},
                                     {"code_challenge", mcp::to_base64url(mcp::sha256(verifier))},
                                     {"code_challenge_method", "S256"}});
  std::string json;
  store::ObjectWriter object(json);
  object.text("url", endpoint + (endpoint.find('?') == std::string::npos ? "?" : "&") + query);
  object.text("state", state);
  object.text("verifier", verifier);
  object.close();
  return json_response(std::move(json));
}

mcp::Task<Response> finish_sign_in(SignIn provider, mcp::Object body) {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  mcp::http::Client client(executor);
  mcp::http::FetchOptions options{.deadline = mcp::Clock::now() + std::chrono::seconds(15),
                                  .ca_file = provider.oidc.ca_file};
  const auto reply = co_await client.fetch(token_request(provider, body), std::move(options));
  if (!reply) throw Refusal(502, "the identity provider is unreachable: " + reply.error().message);

  const mcp::Result<mcp::Json> parsed = mcp::Json::parse(reply->body);
  const mcp::Object tokens(parsed ? *parsed : mcp::Json());
  const std::optional<std::string> token = tokens.string_at("id_token");
  if (!token) {
    const std::string cause =
        tokens.string_at("error").value_or("HTTP " + std::to_string(reply->status));
    throw Refusal(502, "the identity provider gave no ID token: " + policy::shorten(cause, 100));
  }
  std::string json;
  store::ObjectWriter object(json);
  object.text("idToken", *token);
  object.close();
  co_return json_response(std::move(json));
}

}  // namespace autogate::team::console
