#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mcp/oauth/discovery.hpp"

namespace autogate::mcp::oauth {

struct LoginOptions {
  http::Headers headers;    ///< Those that the server always gets.
  Scopes more_scopes;       ///< Besides the usual ones, and those granted before.
  unsigned short port = 0;  ///< Of the redirect URI; 0 for any.
  /// Gets the page where the user signs in.
  std::function<void(const std::string& url)> show;
};

/// The authorization code flow with PKCE, through a redirect to loopback; or, for a client with
/// credentials of its own, just a token request. Saves the tokens. Waits ten minutes for the user.
Task<std::optional<Failure>> log_in(Party party, LoginOptions options);

/// Best effort: uses `BROWSER`, else the system's opener.
void open_in_browser(const Executor& executor, const std::string& url);

}  // namespace autogate::mcp::oauth
