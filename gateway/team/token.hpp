#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "config/team.hpp"
#include "mcp/result.hpp"

struct _cjose_jwk_int;
struct _cjose_jws_int;

// Signed JSON Web Tokens. No message here quotes any part of a token.
namespace autogate::team {

/// An issuer's public keys. Immutable, and usable from any thread.
class KeySet {
 public:
  /// Keeps the RSA and elliptic-curve signing keys of a JWK set.
  explicit KeySet(const boost::json::object& document);

  [[nodiscard]] bool empty() const { return keys_.empty(); }
  [[nodiscard]] bool has(std::string_view id) const;

 private:
  friend class Token;
  struct Key {
    std::string id;
    std::string algorithm;  ///< Empty: any that suits it.
    std::shared_ptr<_cjose_jwk_int> material;
  };
  std::vector<Key> keys_;
};

/// What a token says. It is true only if the token's signature is good.
struct Claims {
  std::string principal;
  std::vector<std::string> groups;  ///< Sorted.
  std::vector<std::string> scopes;
  std::chrono::system_clock::time_point expires;
};

class Token {
 public:
  [[nodiscard]] static std::optional<Token> parse(std::string_view compact);

  /// Checks all but the signature: algorithm, issuer, audience, and the time of validity.
  [[nodiscard]] mcp::Result<Claims> claims(const config::Oidc& oidc, std::string_view audience,
                                           std::chrono::system_clock::time_point now) const;

  [[nodiscard]] std::string key_id() const { return header("kid"); }
  [[nodiscard]] bool is_signed_by(const KeySet& keys) const;

 private:
  [[nodiscard]] std::string header(const char* name) const;

  std::shared_ptr<_cjose_jws_int> signed_;
  boost::json::object payload_;
};

/// Providers and their users differ on whether an issuer ends in a slash.
[[nodiscard]] std::string_view bare_issuer(std::string_view issuer);

/// Empty unless that member is a string.
[[nodiscard]] std::string string_member(const boost::json::object& object, std::string_view key);

}  // namespace autogate::team
