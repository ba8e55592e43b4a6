#pragma once

#include <optional>
#include <string>

#include "mcp/oauth/grant.hpp"

namespace autogate::mcp::oauth {

/// The access token for one server: from a login or from client credentials, and kept fresh.
class Credentials {
 public:
  explicit Credentials(Party party) : party_(std::move(party)) {}

  /// Empty if there is none.
  [[nodiscard]] const std::string& token() const { return grant_.access_token; }

  /// Whether to call `prepare` before using the token.
  [[nodiscard]] bool is_due() const { return !loaded_ || grant_.is_due(); }
  /// If renewing fails, the old token stays, for the server to judge.
  Task<> prepare();

  /// Gets a token other than `refused`, which another request or process may have done already.
  /// A failure's message is empty, or starts with "; ".
  Task<std::optional<Failure>> renew(std::string refused, Challenge challenge);

 private:
  Task<Result<Grant>> by_client_credentials(const Challenge& challenge);

  Party party_;
  Grant grant_;
  bool loaded_ = false;
};

}  // namespace autogate::mcp::oauth
