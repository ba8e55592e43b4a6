#include "mcp/oauth/credentials.hpp"

#include "mcp/log.hpp"
#include "mcp/oauth/grant_file.hpp"

namespace autogate::mcp::oauth {

Task<> Credentials::prepare() {
  if (!std::exchange(loaded_, true)) grant_ = GrantFile(party_).load().value_or(Grant());
  if (!grant_.is_due()) co_return;
  const std::optional<Failure> failure = co_await renew(token(), Challenge());
  if (failure) grant_.renew_at = 0;
}

Task<std::optional<Failure>> Credentials::renew(std::string refused, Challenge challenge) {
  const GrantFile file(party_);
  if (!party_.client.client_credentials && !file.load()) co_return Failure{};
  const Descriptor lock = co_await file.lock();
  if (token() != refused && !grant_.is_due()) co_return std::nullopt;
  if (std::optional<Grant> stored = file.load()) grant_ = std::move(*stored);
  if (token() != refused && !grant_.is_due()) co_return std::nullopt;

  Result<Grant> renewed = Failure{"the token has expired"};
  if (party_.client.client_credentials) {
    renewed = co_await by_client_credentials(challenge);
  } else if (!grant_.refresh_token.empty()) {
    Form form = {{"grant_type", "refresh_token"}, {"refresh_token", grant_.refresh_token}};
    renewed = co_await redeem(party_, grant_, std::move(form));
  }
  if (!renewed) co_return Failure{"; " + renewed.error().message};
  grant_ = std::move(*renewed);
  if (const std::optional<Failure> failure = file.save(grant_)) log::warn(failure->message);
  co_return std::nullopt;
}

Task<Result<Grant>> Credentials::by_client_credentials(const Challenge& challenge) {
  // The secret goes only to the issuer that it first went to, whatever the server says later.
  Result<Grant> grant = grant_;
  if (grant->token_endpoint.empty()) {
    const Result<Authority> authority = co_await discover(party_, challenge);
    if (!authority) co_return authority.error();
    grant = blank_grant(party_, *authority);
    if (!grant) co_return grant;
    grant->scope =
        join_scopes(party_.client.scopes.empty() ? challenge.scopes : party_.client.scopes);
  }
  Form form = {{"grant_type", "client_credentials"}, {"scope", grant->scope}};
  co_return co_await redeem(party_, std::move(*grant), std::move(form));
}

}  // namespace autogate::mcp::oauth
