#include <algorithm>
#include <map>
#include <set>

#include "config/files.hpp"
#include "config/reading/schema.hpp"
#include "config/reading/sections.hpp"
#include "policy/text.hpp"

namespace autogate::config::reading {
namespace {

std::string read_secure_url(const Setting& setting) {
  std::string url = setting.url();
  if (setting && !is_secure_url(url)) setting.fail("needs HTTPS, unless it is on loopback");
  return url;
}

ApiKey read_key(const Setting& entry) {
  if (bool(entry["key"]) == bool(entry["sha256"])) entry.fail(R"(needs either "key" or "sha256")");
  ApiKey key{.name = entry["name"].expanded(),
             .key = std::string(policy::trim(entry["key"].expanded())),
             .sha256 = policy::lower(policy::trim(entry["sha256"].expanded())),
             .groups = entry["groups"].expanded_list()};
  if (key.name.empty()) entry["name"].fail("is empty");
  if (entry["key"] && key.key.empty()) entry["key"].fail("is empty");
  // Left as it is, the variable's name would be the key.
  if (key.key.starts_with('$') && key.key == entry["key"].text()) {
    throw MissingValue(entry["key"].about("names an environment variable that is not set"));
  }
  if (entry["sha256"] && (key.sha256.size() != 64 ||
                          key.sha256.find_first_not_of("0123456789abcdef") != std::string::npos)) {
    entry["sha256"].fail("must be 64 hexadecimal digits");
  }
  return key;
}

Oidc read_oidc(const Setting& entry) {
  Oidc oidc{.issuer = read_secure_url(entry["issuer"]),
            .audience = entry["audience"].expanded(),
            .jwks_url = read_secure_url(entry["jwksUrl"]),
            .scopes = entry["scopes"].expanded_list(),
            .ca_file = entry["caFile"].path(),
            .client_id = entry["clientId"].expanded(),
            .client_secret = entry["clientSecret"].expanded()};
  if (oidc.issuer.empty() || oidc.audience.empty()) entry.fail(R"(needs "issuer" and "audience")");
  entry["principalClaim"].into(oidc.principal_claim);
  entry["groupsClaim"].into(oidc.groups_claim);
  if (entry["algorithms"]) oidc.algorithms = entry["algorithms"].texts();
  return oidc;
}

void read_auth(const Setting& entry, Auth& auth) {
  auth.lists_keys = bool(entry["apiKeys"]);
  std::map<std::string, ApiKey> by_secret;
  std::map<std::string, std::vector<std::string>> groups_by_name;
  for (const Setting& listed : entry["apiKeys"].children) {
    const ApiKey key = read_key(listed);
    const auto [known, is_new] = by_secret.emplace(key.key + key.sha256, key);
    if (known->second != key) listed.fail("has the same key as " + known->second.name);
    if (groups_by_name.emplace(key.name, key.groups).first->second != key.groups) {
      listed.fail("keys with one name are one principal, and need the same groups");
    }
    if (is_new) auth.api_keys.push_back(key);
  }
  if (entry["oidc"]) auth.oidc = read_oidc(entry["oidc"]);
  auth.approvers = entry["approvers"].expanded_list();
}

void read_serve(const Setting& entry, Serve& serve) {
  entry["listen"].into(serve.listen);
  serve.certificate_file = entry["tls"]["certificateFile"].path();
  serve.key_file = entry["tls"]["keyFile"].path();
  serve.allowed_hosts = entry["allowedHosts"].expanded_list();
  serve.allowed_origins = entry["allowedOrigins"].expanded_list();
  entry["threads"].into(serve.threads);
  entry["drainSeconds"].into(serve.drain);
  entry["sessionsPerPrincipal"].into(serve.sessions_per_principal);
  entry["processesPerPrincipal"].into(serve.processes_per_principal);
  serve.json_log = entry["logFormat"].text() == "json";
}

void check_server_named(const Setting& mention, const std::string& name, const Setting& servers) {
  if (servers[name]) return;
  std::vector<std::string_view> names;
  names.reserve(servers.children.size());
  for (const Setting& server : servers.children) names.emplace_back(server.key());
  mention.fail("there is no server \"" + name + "\"" + suggestion(name, names));
}

Group read_group(const Setting& entry, const Setting& root, const Context& context) {
  check_rules(entry);
  Group group{.rules = read_rules(entry), .hints = read_hints(entry, context)};
  if (const auto mode = policy::mode_named(entry["tools"]["approvalMode"].text())) {
    group.mode = permitted_mode(*mode, root["forbid"]["modes"], context);
  }
  const Setting& review = entry["permissions"]["autoMode"];
  review["classifyAllShell"].into(group.classify_all_shell);
  review["mcp"]["forwardArguments"].into(group.forward_arguments);
  entry["limits"]["callsPerMinute"].into(group.calls_per_minute);
  entry["limits"]["reviewsPerMinute"].into(group.reviews_per_minute);

  if (entry["servers"]) group.servers = entry["servers"].texts();
  for (const Setting& visible : entry["servers"].children) {
    check_server_named(visible, visible.text(), root["mcpServers"]);
  }
  for (const Setting& server : entry["mcpServers"].children) {
    check_server_named(server, server.key(), root["mcpServers"]);
    context.if_available([&] {
      group.credentials[server.key()] = {server["headers"].headers(), server["env"].environment()};
    });
  }
  return group;
}

/// A misspelt name would leave restrictions unused. Only where all members are known: those of
/// keys.
void notice_unused_names(const Setting& root, const Auth& auth, const Context& context) {
  if (auth.oidc || auth.api_keys.empty()) return;
  std::set<std::string_view> principals;
  std::set<std::string_view> groups;
  for (const ApiKey& key : auth.api_keys) {
    principals.insert(key.name);
    groups.insert(key.groups.begin(), key.groups.end());
  }
  const auto check = [&](const Setting& mention, std::string_view name, const auto& known) {
    if (known.contains(name)) return;
    context.notices.push_back(
        mention.about("applies to no API key" + suggestion(name, {known.begin(), known.end()})));
  };
  for (const Setting& entry : root["groups"].children) check(entry, entry.key(), groups);
  for (const Setting& entry : root["principals"].children) check(entry, entry.key(), principals);
  for (const Setting& entry : root["auth"]["approvers"].children) {
    check(entry, entry.expanded(), groups);
  }
}

boost::json::object published_part(const Setting& root) {
  boost::json::object forbid;
  for (const Setting& key : root["forbid"].children) forbid[key.key()] = key.node->to_value();
  if (const Setting& modes = root["forbid"]["modes"]) {
    const std::vector<std::string> names = modes.texts();
    forbid["modes"] = boost::json::array(names.begin(), names.end());
  }
  boost::json::object published{{"forbid", forbid}};
  if (const Setting& mode = root["tools"]["approvalMode"]) {
    published["tools"] = boost::json::object{{"approvalMode", mode.text()}};
  }
  return published;
}

}  // namespace

Team read_team(const Setting& root, const Context& context) {
  Team team{.published = published_part(root)};
  context.if_available([&] {
    read_auth(root["auth"], team.auth);
    notice_unused_names(root, team.auth, context);
  });
  context.if_available([&] { read_serve(root["serve"], team.serve); });
  for (const Setting& entry : root["groups"].children) {
    team.groups.emplace(entry.key(), read_group(entry, root, context));
  }
  for (const Setting& entry : root["principals"].children) {
    team.principals.emplace(entry.key(), read_group(entry, root, context));
  }
  return team;
}

PolicySource read_policy_source(const Setting& root, const Context& context) {
  PolicySource source{.url = read_secure_url(root["policyUrl"]),
                      .cache_file = state_directory() + "/policy.json"};
  context.if_available([&] {
    source.headers = root["policyHeaders"].headers();
    source.ca_file = root["policyCaFile"].path();
  });
  root["policyRefreshSeconds"].into(source.refresh);
  return source;
}

}  // namespace autogate::config::reading
