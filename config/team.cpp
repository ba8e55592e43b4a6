#include "config/team.hpp"

#include <algorithm>

#include <boost/url/ipv4_address.hpp>
#include <boost/url/parse.hpp>

#include "config/reading/sections.hpp"
#include "policy/text.hpp"

namespace autogate::config {
namespace {

/// In the order in which their credentials apply: groups by name, and last the principal's own.
std::vector<const Group*> entries_for(const Team& team, const std::string& principal,
                                      const std::vector<std::string>& groups) {
  std::vector<const Group*> entries;
  for (const auto& [name, group] : team.groups) {
    if (std::ranges::count(groups, name) > 0) entries.push_back(&group);
  }
  const auto own = team.principals.find(principal);
  if (own != team.principals.end()) entries.push_back(&own->second);
  return entries;
}

/// The least of the values that are given; a group that says nothing does not disagree.
template <typename T>
std::optional<T> strictest(const std::vector<const Group*>& entries, std::optional<T> Group::*key) {
  std::optional<T> least;
  for (const Group* entry : entries) {
    if (const std::optional<T>& value = entry->*key)
      least = std::min(least.value_or(*value), *value);
  }
  return least;
}

void add_policy(const Group& group, Settings& settings) {
  using policy::RuleTexts;
  for (const auto list :
       {&RuleTexts::allow, &RuleTexts::ask, &RuleTexts::deny, &RuleTexts::approver_only}) {
    reading::append_new(settings.rule_texts.*list, group.rules.*list);
  }
  reading::add_hints(settings.policy.hints, group.hints);
  settings.policy.classify_all_shell |= group.classify_all_shell;
  settings.policy.forward_arguments &= group.forward_arguments;
}

void add_credentials(const Credentials& credentials, Server& server) {
  for (const auto& [name, value] : credentials.env) server.env[name] = value;
  reading::override_headers(server.headers, credentials.headers);
  server.shared = false;  // A link that carries someone's credential is theirs alone.
}

void adjust_servers(const Group& group, std::vector<Server>& servers) {
  std::erase_if(servers, [&](const Server& server) {
    return group.servers && std::ranges::count(*group.servers, server.name) == 0;
  });
  for (Server& server : servers) {
    const auto credentials = group.credentials.find(server.name);
    if (credentials != group.credentials.end()) add_credentials(credentials->second, server);
  }
}

boost::json::value json_list(const std::vector<std::string>& texts) {
  return boost::json::array(texts.begin(), texts.end());
}

}  // namespace

std::shared_ptr<const Settings> settings_for(std::shared_ptr<const Settings> settings,
                                             const std::string& principal,
                                             const std::vector<std::string>& groups) {
  const std::vector<const Group*> entries = entries_for(*settings->team, principal, groups);
  if (entries.empty()) return settings;

  auto own = std::make_shared<Settings>(*settings);
  for (const Group* entry : entries) {
    add_policy(*entry, *own);
    adjust_servers(*entry, own->servers);
  }
  own->policy.rules = policy::RuleSet(own->rule_texts, own->policy.places);
  if (const auto mode = strictest(entries, &Group::mode)) {
    own->mode = own->mode_fixed ? std::min(own->mode, *mode) : *mode;
    own->mode_fixed = true;
  }
  if (const auto calls = strictest(entries, &Group::calls_per_minute)) {
    own->limits.calls_per_minute = calls;
  }
  if (const auto reviews = strictest(entries, &Group::reviews_per_minute)) {
    own->limits.reviews_per_minute = reviews;
  }
  return own;
}

std::string published_policy(const Settings& settings) {
  using boost::json::object;
  const policy::Hints& hints = settings.policy.hints;
  object review{{"hints", object{{"allow", json_list(hints.allow)},
                                 {"softDeny", json_list(hints.soft_deny)},
                                 {"hardDeny", json_list(hints.hard_deny)}}},
                {"environment", json_list(hints.environment)}};
  // These two are published only where they tighten, so that a laptop's user still can.
  if (settings.policy.classify_all_shell) review["classifyAllShell"] = true;
  if (!settings.policy.forward_arguments) review["mcp"] = object{{"forwardArguments", false}};

  const policy::RuleTexts& rules = settings.rule_texts;
  object published = settings.team->published;
  if (settings.mode == policy::Mode::yolo) {
    published.erase("tools");  // It would bind: no laptop could choose to be stricter.
  } else if (settings.mode_fixed || published.contains("tools")) {
    published["tools"] = object{{"approvalMode", name_of(settings.mode)}};
  }
  published["permissions"] = object{{"allow", json_list(rules.allow)},
                                    {"ask", json_list(rules.ask)},
                                    {"deny", json_list(rules.deny)},
                                    {"autoMode", review}};
  published["approvals"] = object{{"approverOnly", json_list(rules.approver_only)}};
  return policy::pretty_json(published) + "\n";
}

bool is_secure_url(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  if (!parsed) return false;
  // Boost.URL 1.81 ends the host of `127.0.0.1.example.com` after the address.
  if (!parsed->encoded_path().empty() && !parsed->is_path_absolute()) return false;
  return parsed->scheme() == "https" ||
         (parsed->scheme() == "http" && is_loopback(parsed->host_address()));
}

bool is_loopback(std::string_view host) {
  const auto address = boost::urls::parse_ipv4_address(host);
  return address ? address->is_loopback() : host == "localhost" || host == "::1";
}

}  // namespace autogate::config
