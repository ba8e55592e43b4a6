#include "mcp/oauth/grant.hpp"

#include <algorithm>
#include <cstdlib>
#include <ctime>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "mcp/crypto.hpp"

namespace autogate::mcp::oauth {
namespace {

std::string form_escaped(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string authentication_for(const Authority& authority, bool has_secret) {
  constexpr std::string_view key = "token_endpoint_auth_methods_supported";
  if (!has_secret) return "none";
  const bool only_in_form =
      authority.lists(key, "client_secret_post") && !authority.lists(key, "client_secret_basic");
  return only_in_form ? "client_secret_post" : "client_secret_basic";
}

http::Request token_request(const Party& party, const Grant& grant, Form form) {
  const bool is_configured = grant.client_id == party.client.client_id;
  const std::string& secret = is_configured ? party.client.client_secret : grant.client_secret;
  http::Request request{
      "POST", grant.token_endpoint, {{"Content-Type", "application/x-www-form-urlencoded"}}};
  form.emplace_back("resource", grant.resource);
  if (grant.authentication == "client_secret_basic") {
    const std::string pair = form_escaped(grant.client_id) + ":" + form_escaped(secret);
    request.headers.emplace_back("Authorization", "Basic " + to_base64(pair));
  } else {
    form.emplace_back("client_id", grant.client_id);
    if (grant.authentication == "client_secret_post") form.emplace_back("client_secret", secret);
  }
  request.body = encode_form(form);
  return request;
}

/// A little before the token expires.
std::int64_t time_to_renew(const Json* expires_in) {
  if (expires_in == nullptr) return 0;
  const std::string text = expires_in->as_string().value_or(std::string(expires_in->text()));
  const std::int64_t lifetime =
      std::min<std::int64_t>(std::strtoll(text.c_str(), nullptr, 10), INT32_MAX);
  if (lifetime <= 0) return 0;
  return std::time(nullptr) + lifetime - std::min<std::int64_t>(lifetime / 10, 60);
}

}  // namespace

bool Grant::is_due() const { return renew_at != 0 && std::time(nullptr) >= renew_at; }

Result<Grant> blank_grant(const Party& party, const Authority& authority) {
  const Result<http::Url> endpoint = authority.endpoint("token_endpoint", party);
  if (!endpoint) return endpoint.error();
  return Grant{
      .resource = authority.resource,
      .issuer = authority.issuer,
      .token_endpoint = endpoint->text(),
      .client_id = party.client.client_id,
      .authentication = authentication_for(authority, !party.client.client_secret.empty())};
}

std::string encode_form(const Form& form) {
  std::string text;
  for (const auto& [name, value] : form) {
    if (value.empty()) continue;
    text.append(text.empty() ? "" : "&").append(name).append("=").append(form_escaped(value));
  }
  return text;
}

Task<Result<Grant>> redeem(const Party& party, Grant grant, Form form) {
  const Result<Object> answer =
      co_await fetch_object(party, token_request(party, grant, std::move(form)));
  if (!answer) co_return answer.error();
  grant.access_token = answer->string_at("access_token").value_or("");
  if (grant.access_token.empty()) {
    co_return Failure{grant.issuer + " gave no access token: " +
                      answer->string_at("error").value_or("no reason given").substr(0, 200)};
  }
  grant.refresh_token = answer->string_at("refresh_token").value_or(grant.refresh_token);
  grant.scope = answer->string_at("scope").value_or(grant.scope);
  grant.renew_at = time_to_renew(answer->find("expires_in"));
  co_return grant;
}

}  // namespace autogate::mcp::oauth
