#include <iostream>

#include "gateway/cli/options.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/store/redis/address.hpp"
#include "gateway/team/policy_fetch.hpp"
#include "gateway/team/serve.hpp"
#include "mcp/http/url.hpp"
#include "mcp/log.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace checking {
namespace {

mcp::Task<> refresh_policy(config::Overrides overrides) {
  const auto settings = config::load(overrides);
  if (!settings->team->policy_source) co_return;
  const auto failure = co_await team::fetch_policy(*settings->team->policy_source, overrides,
                                                   team::policy_fetch_patience, std::stop_token());
  if (failure) log::warn(failure->message);
}

/// Arguments, paths and queries are left out: they may hold secrets.
std::string describe(const config::Server& server) {
  const auto url = mcp::http::Url::parse(server.url);
  return server.name + " (" + (url ? url->origin : server.command) + ")";
}

std::string describe(const policy::RuleTexts& rules) {
  return std::to_string(rules.deny.size()) + " deny, " +
         std::to_string(rules.ask.size() + rules.approver_only.size()) + " ask, " +
         std::to_string(rules.allow.size()) + " allow";
}

std::string summary_of(const config::Settings& settings) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](std::string label, std::vector<std::string> values) {
    if (values.empty()) values.emplace_back("none");
    for (const std::string& value : values) {
      rows.push_back({styled(Style::bold, std::exchange(label, "")), policy::printable(value)});
    }
  };
  std::vector<std::string> servers;
  servers.reserve(settings.servers.size() + settings.described.size());
  for (const config::Server& server : settings.servers) servers.push_back(describe(server));
  for (const config::Server& server : settings.described) {
    servers.push_back(server.name + " (when wrapped under that --name)");
  }
  const auto& endpoint = settings.classifier.endpoint;

  add("Files", settings.files);
  add("Workspace", settings.policy.places.workspace);
  add("Servers", servers);
  add("Mode", {std::string(name_of(settings.mode)) + (settings.mode_fixed ? " (managed)" : "")});
  add("Rules", {describe(settings.rule_texts)});
  add("Classifier", {endpoint ? endpoint->model : "none: calls that need review go to a person"});
  return table({}, std::move(rows));
}

int run(const Invocation& invocation) {
  if (invocation.has("--schema")) {
    std::cout << config::settings_schema();
    return 0;
  }
  mcp::run_to_end(refresh_policy(tolerant_overrides(invocation)));
  const auto settings = config::load(invocation.overrides());
  for (const std::string& notice : settings->notices) log::warn(notice);
  if (!settings->lockdown.empty()) throw std::runtime_error("nothing runs: " + settings->lockdown);
  std::ignore = team::listen_address(*settings, std::nullopt);
  if (!settings->redis_url.empty()) {
    const auto address = store::redis::Address::parse(settings->redis_url);
    if (!address) throw std::runtime_error(address.error().message);
  }
  std::cout << summary_of(*settings) << styled(Style::green, "The settings are valid.") << '\n';
  return 0;
}

}  // namespace
}  // namespace checking

Command check_command() {
  return {.name = "check",
          .summary = "Check the settings, and show what is in force",
          .parameters = policy_options(
              {{.name = "--schema", .help = "Print the JSON Schema of a settings file instead"}}),
          .run = checking::run};
}

}  // namespace autogate::cli
