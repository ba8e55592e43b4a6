#include "mcp/oauth/discovery.hpp"

#include <algorithm>
#include <cctype>

namespace autogate::mcp::oauth {
namespace {

/// Takes a token or a quoted string from the front of `rest`.
std::string take_parameter_value(std::string_view& rest) {
  std::string value;
  const bool quoted = rest.starts_with('"');
  std::size_t at = quoted ? 1 : 0;
  for (; at < rest.size() && rest[at] != (quoted ? '"' : ',') && (quoted || rest[at] != ' ');
       ++at) {
    if (quoted && rest[at] == '\\' && at + 1 < rest.size()) ++at;
    value += rest[at];
  }
  rest.remove_prefix(std::min(rest.size(), at + 1));
  return value;
}

std::vector<std::string> strings_at(const Object& object, std::string_view key) {
  std::vector<std::string> strings;
  if (const Json* list = object.find(key)) {
    for (const Json& element : list->elements()) {
      if (auto text = element.as_string()) strings.push_back(std::move(*text));
    }
  }
  return strings;
}

std::string without_final_slash(std::string text) {
  if (text.ends_with('/')) text.pop_back();
  return text;
}

/// A remote server may not steer our requests to this machine's own services.
Result<http::Url> safe_url(std::string_view text, std::string_view role, const Party& party) {
  Result<http::Url> url = http::Url::parse(text);
  if (!url) return Failure{std::string(role) + ": " + url.error().message};
  const bool is_safe = url->is_loopback() ? party.server.is_loopback() : url->uses_tls();
  if (!is_safe) return Failure{std::string(role) + " " + url->origin + " is no remote HTTPS URL"};
  return url;
}

Task<Result<Object>> first_found(const Party& party, std::vector<std::string> urls) {
  Result<Object> document = Failure{};
  for (std::string& url : urls) {
    http::Request request{.target = std::move(url)};
    document = co_await fetch_object(party, std::move(request));
    if (document) break;
  }
  co_return document;
}

bool covers(std::string_view resource, const http::Url& server) {
  const Result<http::Url> url = http::Url::parse(resource);
  return url && url->origin == server.origin &&
         (server.path() + "/").starts_with(without_final_slash(url->path()) + "/");
}

/// Fills in the resource and the issuer.
Task<Result<Authority>> find_issuer(const Party& party, const Challenge& challenge) {
  const http::Url& server = party.server;
  const std::string well_known = server.origin + "/.well-known/oauth-protected-resource";
  std::vector<std::string> urls = {well_known + without_final_slash(server.path()), well_known};
  if (!challenge.resource_metadata.empty()) {
    const auto named = safe_url(challenge.resource_metadata, "the resource metadata", party);
    if (!named) co_return named.error();
    urls.insert(urls.begin(), named->text());
  }
  urls.erase(std::unique(urls.begin(), urls.end()), urls.end());
  const Result<Object> metadata = co_await first_found(party, std::move(urls));
  // Under revision 2025-03-26 a server is its own issuer, and has no such metadata.
  if (!metadata) co_return Authority{server.origin + server.path(), {}, server.origin};

  Authority authority{metadata->string_at("resource").value_or(""),
                      strings_at(*metadata, "scopes_supported")};
  if (!covers(authority.resource, server)) {
    co_return Failure{"the server's metadata describes another resource: " + authority.resource};
  }
  const std::vector<std::string> issuers = strings_at(*metadata, "authorization_servers");
  if (issuers.empty()) co_return Failure{"the server's metadata names no authorization server"};
  authority.issuer = issuers.front();
  co_return authority;
}

std::vector<std::string> metadata_urls(const http::Url& issuer) {
  const std::string path = without_final_slash(issuer.path());
  std::vector<std::string> urls = {issuer.origin + "/.well-known/oauth-authorization-server" + path,
                                   issuer.origin + "/.well-known/openid-configuration" + path};
  if (!path.empty()) urls.push_back(issuer.origin + path + "/.well-known/openid-configuration");
  return urls;
}

}  // namespace

Challenge challenge_in(const http::Headers& headers) {
  Challenge challenge;
  for (const auto& [name, text] : headers) {
    if (!http::same_name(name, "WWW-Authenticate")) continue;
    std::string_view rest = text;
    for (std::size_t equals = 0; (equals = rest.find('=')) != std::string_view::npos;) {
      std::string_view key = rest.substr(0, equals);
      key.remove_prefix(key.find_last_of(" ,") + 1);
      rest.remove_prefix(equals + 1);
      const std::string value = take_parameter_value(rest);
      if (http::same_name(key, "resource_metadata")) challenge.resource_metadata = value;
      if (http::same_name(key, "scope")) challenge.scopes = split_scopes(value);
      if (http::same_name(key, "error")) challenge.error = value;
    }
  }
  return challenge;
}

Scopes split_scopes(std::string_view text) {
  Scopes scopes;
  while (!text.empty()) {
    const std::string_view scope = text.substr(0, text.find(' '));
    if (!scope.empty()) scopes.emplace_back(scope);
    text.remove_prefix(std::min(text.size(), scope.size() + 1));
  }
  return scopes;
}

std::string join_scopes(const Scopes& scopes) {
  std::string text;
  for (auto scope = scopes.begin(); scope != scopes.end(); ++scope) {
    if (std::find(scopes.begin(), scope, *scope) != scope) continue;
    text.append(text.empty() ? "" : " ").append(*scope);
  }
  return text;
}

bool is_plain_scope(std::string_view scope) {
  return !scope.starts_with('-') && std::ranges::all_of(scope, [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-.:/").find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

bool Authority::lists(std::string_view key, std::string_view value) const {
  return std::ranges::count(strings_at(metadata, key), value) > 0;
}

Result<http::Url> Authority::endpoint(std::string_view key, const Party& party) const {
  const std::optional<std::string> text = metadata.string_at(key);
  if (!text) return Failure{issuer + " has no " + std::string(key)};
  return safe_url(*text, key, party);
}

Task<Result<Authority>> discover(const Party& party, const Challenge& challenge) {
  Result<Authority> authority = co_await find_issuer(party, challenge);
  if (!authority) co_return authority;
  const Result<http::Url> issuer = safe_url(authority->issuer, "the authorization server", party);
  if (!issuer) co_return issuer.error();

  Result<Object> metadata = co_await first_found(party, metadata_urls(*issuer));
  if (!metadata) {
    co_return Failure{"found no OAuth metadata for " + authority->issuer + ": " +
                      metadata.error().message};
  }
  std::string claimed = metadata->string_at("issuer").value_or("");
  if (without_final_slash(claimed) != without_final_slash(authority->issuer)) {
    co_return Failure{"the metadata of " + authority->issuer + " names another issuer: " + claimed};
  }
  authority->issuer = std::move(claimed);
  authority->metadata = std::move(*metadata);
  co_return authority;
}

Task<Result<Object>> fetch_object(const Party& party, http::Request request) {
  const Result<http::Url> url = http::Url::parse(request.target);
  if (!url) co_return url.error();
  request.headers.emplace_back("Accept", "application/json");
  http::FetchOptions options{.deadline = Clock::now() + std::chrono::seconds(20),
                             .ca_file = party.ca_file,
                             .body_limit = std::size_t{1} << 20U,
                             .repeatable = request.method == "GET"};
  Result<http::Response> response =
      co_await party.http->fetch(std::move(request), std::move(options));
  if (!response) co_return response.error();

  const Result<Json> json = Json::parse(std::move(response->body));
  Object object = json ? Object(*json) : Object();
  if (response->status / 100 == 2 && !object.empty()) co_return object;
  std::string message = url->origin + " answered HTTP " + std::to_string(response->status);
  for (const char* key : {"error", "error_description"}) {
    if (const auto text = object.string_at(key)) message += ": " + text->substr(0, 200);
  }
  co_return Failure{std::move(message)};
}

}  // namespace autogate::mcp::oauth
