#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"

// The settings of `serve`, and of laptops that follow a team's policy.
namespace autogate::config {

struct ApiKey {
  std::string name;
  std::string key;     ///< Either this,
  std::string sha256;  ///< or its digest in lower-case hex.
  std::vector<std::string> groups;

  bool operator==(const ApiKey&) const = default;
};

struct Oidc {
  std::string issuer;
  std::string audience;
  std::string principal_claim = "sub";
  std::string groups_claim = "groups";
  std::string jwks_url;  ///< Empty: found through the issuer's metadata.
  std::vector<std::string> algorithms{"RS256", "RS384", "RS512", "PS256", "PS384",
                                      "PS512", "ES256", "ES384", "ES512"};
  std::vector<std::string> scopes;  ///< Clients are told to ask for these, and tokens need them.
  std::string ca_file;
  std::string client_id;  ///< Of the console, for signing in.
  std::string client_secret;

  bool operator==(const Oidc&) const = default;
};

struct Auth {
  std::vector<ApiKey> api_keys;
  std::optional<Oidc> oidc;
  std::vector<std::string> approvers;  ///< Groups.
  bool lists_keys = false;             ///< Even none: revoking the last key must not open the door.

  [[nodiscard]] bool required() const { return lists_keys || oidc.has_value(); }
};

struct Serve {
  std::string listen = "127.0.0.1:8740";
  bool listen_is_managed = false;
  std::string public_url;  ///< Only if it is written in the settings.
  std::string certificate_file;
  std::string key_file;
  std::vector<std::string> allowed_hosts;
  std::vector<std::string> allowed_origins;
  std::optional<int> threads;  ///< Empty: one for each core.
  std::chrono::seconds drain{30};
  std::size_t sessions_per_principal = 20'000;
  std::size_t processes_per_principal = 512;
  bool json_log = false;

  bool operator==(const Serve&) const = default;
};

/// What a server is sent on someone's behalf.
struct Credentials {
  StringMap headers;
  StringMap env;
};

/// What is different for the members of a group, or for one principal.
struct Group {
  policy::RuleTexts rules;
  policy::Hints hints;
  std::optional<policy::Mode> mode;
  bool classify_all_shell = false;
  bool forward_arguments = true;
  std::optional<std::vector<std::string>> servers;  ///< The only ones that are visible.
  std::map<std::string, Credentials> credentials;   ///< By server.
  std::optional<int> calls_per_minute;
  std::optional<int> reviews_per_minute;
};

/// Where a managed laptop gets its policy.
struct PolicySource {
  std::string url;
  StringMap headers;
  std::string ca_file;
  std::chrono::seconds refresh{300};
  std::string cache_file;

  bool operator==(const PolicySource&) const = default;
};

struct Team {
  Auth auth;
  Serve serve;
  std::map<std::string, Group> groups;
  std::map<std::string, Group> principals;
  std::optional<PolicySource> policy_source;
  boost::json::object published;  ///< The mode and the prohibitions, for `published_policy`.
  std::vector<std::string> watched_files;  ///< A change to one of these may change the settings.
};

/// `settings` with what the principal's own entry and groups change. Where they disagree, the
/// strictest wins.
[[nodiscard]] std::shared_ptr<const Settings> settings_for(std::shared_ptr<const Settings> settings,
                                                           const std::string& principal,
                                                           const std::vector<std::string>& groups);

/// The rules, hints, mode and prohibitions as a settings file for laptops. It holds no secret.
[[nodiscard]] std::string published_policy(const Settings& settings);

/// Whether what comes from there can be believed: HTTPS, or HTTP on loopback.
[[nodiscard]] bool is_secure_url(std::string_view url);
[[nodiscard]] bool is_loopback(std::string_view host);

}  // namespace autogate::config
