#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mcp/oauth/discovery.hpp"

namespace autogate::mcp::oauth {

/// Tokens for one server, with all that it takes to renew them.
struct Grant {
  std::string resource;
  std::string issuer;
  std::string token_endpoint;
  std::string client_id;
  std::string client_secret;   ///< Only of a client that we registered; else it is in the settings.
  std::string authentication;  ///< As `token_endpoint_auth_method`.
  std::string scope;
  std::string access_token;
  std::string refresh_token;
  std::int64_t renew_at = 0;  ///< In seconds since 1970; 0 if the token names no lifetime.

  [[nodiscard]] bool is_due() const;
};

/// A grant without tokens yet, for the client in the settings.
[[nodiscard]] Result<Grant> blank_grant(const Party& party, const Authority& authority);

using Form = std::vector<std::pair<std::string, std::string>>;

/// Leaves out the fields that are empty.
[[nodiscard]] std::string encode_form(const Form& form);

/// Posts `form` to the token endpoint, and returns `grant` with the new tokens.
Task<Result<Grant>> redeem(const Party& party, Grant grant, Form form);

}  // namespace autogate::mcp::oauth
