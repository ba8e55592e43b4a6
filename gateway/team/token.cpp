#include "gateway/team/token.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cjose/cjose.h>

#include "mcp/crypto.hpp"
#include "policy/text.hpp"

namespace autogate::team {
namespace {

using WallTime = std::chrono::system_clock::time_point;

// Only a token's start gets leeway: one that ends early on a fast clock is simply renewed.
constexpr std::chrono::seconds clock_skew{60};

/// A claim that holds a string or a list of them.
std::vector<std::string> strings_in(const boost::json::value* claim) {
  std::vector<std::string> strings;
  if (claim != nullptr && claim->is_string()) strings.emplace_back(claim->get_string());
  if (claim != nullptr && claim->is_array()) {
    for (const auto& element : claim->get_array()) {
      if (element.is_string()) strings.emplace_back(element.get_string());
    }
  }
  return strings;
}

/// The claim of that name, or else at that dotted path, as in `realm_access.roles`.
const boost::json::value* find_claim(const boost::json::object& claims, std::string_view name) {
  if (const auto* whole = claims.if_contains(name)) return whole;
  const std::size_t dot = name.find('.');
  const auto* outer = claims.if_contains(name.substr(0, dot));
  if (outer == nullptr || !outer->is_object()) return nullptr;
  return find_claim(outer->get_object(), name.substr(dot + 1));
}

std::optional<WallTime> time_claim(const boost::json::object& claims, std::string_view name) {
  const auto* claim = claims.if_contains(name);
  if (claim == nullptr || !claim->is_number()) return std::nullopt;
  constexpr double latest = 9e9;  // The clock overflows soon after.
  const double seconds = std::clamp(claim->to_number<double>(), 0.0, latest);
  return WallTime(std::chrono::seconds(static_cast<std::int64_t>(seconds)));
}

std::vector<std::string> scopes_in(const boost::json::object& claims) {
  std::vector<std::string> scopes;
  for (const char* name : {"scope", "scp"}) {
    for (const std::string& spaced : strings_in(claims.if_contains(name))) {
      for (const std::string_view scope : policy::split(spaced, ' ')) scopes.emplace_back(scope);
    }
  }
  return scopes;
}

}  // namespace

KeySet::KeySet(const boost::json::object& document) {
  const auto* listed = document.if_contains("keys");
  if (listed == nullptr || !listed->is_array()) return;
  for (const boost::json::value& entry : listed->get_array()) {
    if (!entry.is_object()) continue;
    const boost::json::object& key = entry.get_object();
    const std::string type = string_member(key, "kty");
    if ((type != "RSA" && type != "EC") || string_member(key, "use") == "enc") continue;
    const std::string text = boost::json::serialize(key);
    if (cjose_jwk_t* material = cjose_jwk_import(text.data(), text.size(), nullptr)) {
      keys_.push_back(
          {string_member(key, "kid"), string_member(key, "alg"), {material, cjose_jwk_release}});
    }
  }
}

bool KeySet::has(std::string_view id) const { return std::ranges::count(keys_, id, &Key::id) > 0; }

std::optional<Token> Token::parse(std::string_view compact) {
  const std::vector<std::string_view> parts = policy::split(compact, '.');
  if (parts.size() != 3) return std::nullopt;
  // cjose shows the payload only once it is verified, and a stale token should cost no such work.
  boost::json::error_code error;
  boost::json::value payload =
      boost::json::parse(mcp::from_base64url(parts[1]).value_or(""), error);
  if (!payload.is_object() || std::ranges::count(compact, '.') != 2) return std::nullopt;
  cjose_jws_t* imported = cjose_jws_import(compact.data(), compact.size(), nullptr);
  if (imported == nullptr) return std::nullopt;

  Token token;
  token.signed_.reset(imported, cjose_jws_release);
  token.payload_ = std::move(payload.get_object());
  return token;
}

std::string Token::header(const char* name) const {
  const char* value = cjose_header_get(cjose_jws_get_protected(signed_.get()), name, nullptr);
  return value != nullptr ? value : "";
}

mcp::Result<Claims> Token::claims(const config::Oidc& oidc, std::string_view audience,
                                  WallTime now) const {
  if (std::ranges::count(oidc.algorithms, header("alg")) == 0) {
    return mcp::Failure{"the token's algorithm is not accepted"};
  }
  if (bare_issuer(string_member(payload_, "iss")) != bare_issuer(oidc.issuer)) {
    return mcp::Failure{"the token is from another issuer"};
  }
  if (std::ranges::count(strings_in(payload_.if_contains("aud")), audience) == 0) {
    return mcp::Failure{"the token is for another audience"};
  }
  const std::optional<WallTime> expires = time_claim(payload_, "exp");
  if (!expires) return mcp::Failure{"the token has no expiry"};
  if (*expires <= now) return mcp::Failure{"the token has expired"};
  if (time_claim(payload_, "nbf") > now + clock_skew) {
    return mcp::Failure{"the token is not valid yet"};
  }

  const std::vector<std::string> names = strings_in(find_claim(payload_, oidc.principal_claim));
  if (names.size() != 1 || names.front().empty()) return mcp::Failure{"the token names nobody"};
  if (oidc.principal_claim == "email" && payload_.contains("email_verified") &&
      payload_.at("email_verified") != true && payload_.at("email_verified") != "true") {
    return mcp::Failure{"the token's email address is not verified"};
  }
  // Entra ID leaves out a long list. Taken as none, it would lift the groups' restrictions.
  if (find_claim(payload_, "_claim_names." + oidc.groups_claim) != nullptr) {
    return mcp::Failure{"the token refers to its groups instead of listing them"};
  }
  std::vector<std::string> groups = strings_in(find_claim(payload_, oidc.groups_claim));
  std::ranges::sort(groups);
  return Claims{names.front(), std::move(groups), scopes_in(payload_), *expires};
}

bool Token::is_signed_by(const KeySet& keys) const {
  const std::string id = key_id();
  const std::string algorithm = header("alg");
  return std::ranges::any_of(keys.keys_, [&](const KeySet::Key& key) {
    return (id.empty() || key.id == id) && (key.algorithm.empty() || key.algorithm == algorithm) &&
           cjose_jws_verify(signed_.get(), key.material.get(), nullptr);
  });
}

std::string_view bare_issuer(std::string_view issuer) {
  return issuer.ends_with('/') ? issuer.substr(0, issuer.size() - 1) : issuer;
}

std::string string_member(const boost::json::object& object, std::string_view key) {
  const auto* value = object.if_contains(key);
  return value != nullptr && value->is_string() ? std::string(value->get_string()) : "";
}

}  // namespace autogate::team
