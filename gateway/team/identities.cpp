#include "gateway/team/identities.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "gateway/team/responses.hpp"
#include "mcp/crypto.hpp"
#include "policy/text.hpp"

namespace autogate::team {
namespace {

constexpr std::size_t verified_tokens_limit = 20'000;
constexpr std::chrono::seconds issuer_poll_interval{1};

/// Tokens whose signatures have been checked. They are kept whole, since a digest of one costs more
/// than the rest of admitting a call. Callable from any thread.
class VerifiedTokens {
 public:
  using Keys = std::shared_ptr<const Issuer::Published>;

  /// Empty once it has expired, or the issuer's keys are no longer those that it was checked with.
  std::optional<Identity> find(const std::string& token, const Keys& keys) const {
    const std::lock_guard lock(mutex_);
    const auto found = tokens_.find(token);
    if (keys != keys_ || found == tokens_.end() || has_expired(*found)) return std::nullopt;
    return found->second.identity;
  }

  void add(const std::string& token, const Keys& keys, const Identity& identity,
           std::chrono::system_clock::time_point expires) {
    const std::lock_guard lock(mutex_);
    if (keys != keys_ || tokens_.size() >= verified_tokens_limit) tokens_.clear();
    keys_ = keys;
    tokens_[token] = {identity, expires};
  }

 private:
  struct Verified {
    Identity identity;
    std::chrono::system_clock::time_point expires;
  };

  static bool has_expired(const std::pair<const std::string, Verified>& token) {
    return token.second.expires <= std::chrono::system_clock::now();
  }

  mutable std::mutex mutex_;
  Keys keys_;
  std::unordered_map<std::string, Verified> tokens_;
};

}  // namespace

struct Identities::Roster {
  [[nodiscard]] Identity identity(std::string principal, std::vector<std::string> groups) const {
    const bool approver = std::ranges::find_first_of(groups, approvers) != groups.end();
    return {std::move(principal), std::move(groups), approver};
  }

  [[nodiscard]] mcp::http::Response challenge(const std::string& code, const std::string& why,
                                              const std::string& resource) const {
    std::string parameters;
    if (const auto url = mcp::http::Url::parse(resource); issuer && url) {
      parameters = "resource_metadata=\"" + url->origin + std::string(resource_metadata_path) +
                   url->path() + "\", ";
    }
    if (issuer && !issuer->oidc().scopes.empty()) {
      parameters += "scope=\"" + policy::join(issuer->oidc().scopes, " ") + "\", ";
    }
    return responses::challenge(code, why, parameters);
  }

  enum class Use { access, sign_in };

  mcp::Task<Admission> verify(mcp::Executor home, std::string text, Use use, std::string resource) {
    const std::optional<Token> token = issuer ? Token::parse(text) : std::nullopt;
    if (!token) co_return challenge("invalid_token", "this is no known key or token", resource);
    const config::Oidc& oidc = issuer->oidc();
    const bool grants_access = use == Use::access;
    const mcp::Result<Claims> claims = token->claims(
        oidc, grants_access ? oidc.audience : oidc.client_id, std::chrono::system_clock::now());
    if (!claims) co_return challenge("invalid_token", claims.error().message, resource);

    auto published = issuer->published();
    bool genuine = published && token->is_signed_by(published->keys);
    if (!genuine &&
        (!published || token->key_id().empty() || !published->keys.has(token->key_id()))) {
      co_await mcp::run_on(home, issuer->refresh_on_demand());
      published = issuer->published();
      if (!published) co_return responses::error(503, "the issuer's keys cannot be reached");
      genuine = token->is_signed_by(published->keys);
    }
    if (!genuine) co_return challenge("invalid_token", "the token's signature is wrong", resource);
    // It would be taken for that key, and get its sessions and credentials.
    if (key_names.contains(claims->principal)) {
      co_return challenge("invalid_token", "the token's subject is an API key's name", resource);
    }

    const Identity found = identity(claims->principal, claims->groups);
    if (!grants_access) co_return found;
    for (const std::string& scope : oidc.scopes) {
      if (std::ranges::count(claims->scopes, scope) > 0) continue;
      co_return challenge("insufficient_scope", "the token lacks the scope " + scope, resource);
    }
    verified.add(text, published, found, claims->expires);
    co_return found;
  }

  std::vector<std::string> approvers;
  /// By digest, so that the time of a look-up tells nothing about a key.
  std::unordered_map<std::string, Identity> keys;
  std::set<std::string> key_names;  ///< Revoked ones too.
  std::shared_ptr<Issuer> issuer;
  VerifiedTokens verified;
};

Identities::Identities(mcp::Executor home, const config::Auth& auth,
                       const std::string& operator_token)
    : home_(std::move(home)),
      operator_(operator_authenticator(operator_token)),
      roster_(std::make_shared<Roster>()) {
  configure(auth);
}

void Identities::configure(const config::Auth& auth) {
  const std::shared_ptr<Roster> old = roster();
  auto fresh = std::make_shared<Roster>();
  fresh->approvers = auth.approvers;
  fresh->key_names = old->key_names;
  for (const config::ApiKey& key : auth.api_keys) {
    const std::string digest = key.key.empty() ? key.sha256 : mcp::to_hex(mcp::sha256(key.key));
    fresh->keys.emplace(digest, fresh->identity(key.name, key.groups));
    fresh->key_names.insert(key.name);
  }
  if (old->issuer && old->issuer->oidc() == auth.oidc) {
    fresh->issuer = old->issuer;
  } else if (auth.oidc) {
    fresh->issuer = std::make_shared<Issuer>(home_, *auth.oidc);
  }
  const std::lock_guard lock(mutex_);
  roster_ = std::move(fresh);
  if (auth.required()) required_ = true;
}

mcp::Task<> Identities::follow(std::stop_token stop) {
  do {
    if (const std::shared_ptr<Issuer> issuer = roster()->issuer) {
      co_await issuer->refresh_if_due(stop);
    }
  } while (co_await mcp::sleep_for(issuer_poll_interval, stop));
}

std::shared_ptr<Identities::Roster> Identities::roster() const {
  const std::lock_guard lock(mutex_);
  return roster_;
}

bool Identities::has_reached_issuer() const {
  const std::shared_ptr<Issuer> issuer = roster()->issuer;
  return !issuer || issuer->published();
}

bool Identities::is_key(const std::string& principal) const {
  return roster()->key_names.contains(principal);
}

std::optional<boost::json::object> Identities::resource_metadata(const std::string& url) const {
  const std::shared_ptr<Issuer> issuer = roster()->issuer;
  if (!issuer) return std::nullopt;
  const config::Oidc& oidc = issuer->oidc();
  // Clients ask the issuer for a token for `resource`, which should come out as the audience.
  const bool audience_is_url = mcp::http::Url::parse(oidc.audience).has_value();
  boost::json::object metadata{{"resource", audience_is_url ? oidc.audience : url},
                               {"resource_name", "autogate"}};
  metadata["authorization_servers"].emplace_array().emplace_back(oidc.issuer);
  metadata["bearer_methods_supported"].emplace_array().emplace_back("header");
  if (!oidc.scopes.empty()) {
    metadata["scopes_supported"] = boost::json::array(oidc.scopes.begin(), oidc.scopes.end());
  }
  return metadata;
}

mcp::Task<Admission> Identities::admit(std::string token, std::string resource) {
  if (!required_) co_return co_await operator_->admit(std::move(token), std::move(resource));
  const std::shared_ptr<Roster> known = roster();
  if (token.empty()) co_return known->challenge("", "this needs Authorization: Bearer", resource);

  if (known->issuer) {
    std::optional<Identity> verified = known->verified.find(token, known->issuer->published());
    if (verified) co_return std::move(*verified);
  }
  const auto key = known->keys.find(mcp::to_hex(mcp::sha256(token)));
  if (key != known->keys.end()) co_return key->second;
  co_return co_await known->verify(home_, std::move(token), Roster::Use::access,
                                   std::move(resource));
}

mcp::Task<Admission> Identities::admit_id_token(std::string token) {
  if (!sign_in()) co_return responses::challenge("invalid_token", "signing in is not set up");
  const std::shared_ptr<Roster> known = roster();
  co_return co_await known->verify(home_, std::move(token), Roster::Use::sign_in, std::string());
}

std::optional<SignIn> Identities::sign_in() const {
  const std::shared_ptr<Issuer> issuer = roster()->issuer;
  const auto published = issuer ? issuer->published() : nullptr;
  if (!published || issuer->oidc().client_id.empty()) return std::nullopt;
  const SignIn& found = published->sign_in;
  if (!config::is_secure_url(found.authorization_endpoint) ||
      !config::is_secure_url(found.token_endpoint)) {
    return std::nullopt;
  }
  return found;
}

}  // namespace autogate::team
