#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "config/team.hpp"
#include "mcp/async.hpp"
#include "mcp/http/message.hpp"

namespace autogate::team {

struct Identity {
  std::string principal;
  std::vector<std::string> groups;
  bool approver = false;  ///< May see and answer approvals, other than for their own calls.
};

/// Who it is, or the answer to send: 401 or 403 with its challenge, or 503.
using Admission = std::variant<Identity, mcp::http::Response>;

/// What the console needs to send a person to the identity provider.
struct SignIn {
  config::Oidc oidc;
  std::string authorization_endpoint;
  std::string token_endpoint;
};

/// Turns bearer credentials into identities. Callable from any executor.
class Authenticator {
 public:
  virtual ~Authenticator() = default;

  /// `token` is an API key or an access token. `resource` is what was asked for: if it is a whole
  /// URL, a challenge points OAuth clients to its metadata.
  /// Without `auth` in the settings only the operator's token passes, as the approver `operator`.
  virtual mcp::Task<Admission> admit(std::string token, std::string resource) = 0;

  /// The same for an ID token that the console got from the provider's token endpoint: its audience
  /// is `oidc.client_id`.
  virtual mcp::Task<Admission> admit_id_token(std::string token) = 0;

  /// Empty unless the settings name a `clientId` and the provider has been reached.
  [[nodiscard]] virtual std::optional<SignIn> sign_in() const = 0;
};

/// A new secret for the operator, to print at start.
[[nodiscard]] std::string make_operator_token();

/// Admits that token alone, as the approver `operator`.
[[nodiscard]] std::shared_ptr<Authenticator> operator_authenticator(const std::string& token);

/// The credentials of `Authorization: Bearer`, or empty.
[[nodiscard]] std::string bearer_token(const mcp::http::Headers& headers);

}  // namespace autogate::team
