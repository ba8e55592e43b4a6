#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "mcp/json.hpp"
#include "mcp/oauth/party.hpp"

namespace autogate::mcp::oauth {

using Scopes = std::vector<std::string>;

/// What a server's `WWW-Authenticate` says.
struct Challenge {
  std::string resource_metadata;
  Scopes scopes;
  std::string error;
};

[[nodiscard]] Challenge challenge_in(const http::Headers& headers);

[[nodiscard]] Scopes split_scopes(std::string_view text);
[[nodiscard]] std::string join_scopes(const Scopes& scopes);
/// Whether it can stand unquoted in a command that we suggest.
[[nodiscard]] bool is_plain_scope(std::string_view scope);

/// The authorization server that guards a resource.
struct Authority {
  std::string resource;
  Scopes resource_scopes;
  std::string issuer;
  Object metadata;

  /// Whether the metadata's list `key` holds `value`.
  [[nodiscard]] bool lists(std::string_view key, std::string_view value) const;
  /// Fails unless it is there, and uses HTTPS or is on loopback like the server itself.
  [[nodiscard]] Result<http::Url> endpoint(std::string_view key, const Party& party) const;
};

Task<Result<Authority>> discover(const Party& party, const Challenge& challenge);

/// Sends a request on OAuth's behalf, with a time limit, and reads the answer as a JSON object. A
/// status of failure is a Failure that quotes the OAuth error.
Task<Result<Object>> fetch_object(const Party& party, http::Request request);

}  // namespace autogate::mcp::oauth
