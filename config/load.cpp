#include "config/load.hpp"

#include "config/files.hpp"
#include "config/profiles.hpp"
#include "config/reading/sections.hpp"
#include "config/workspace.hpp"
#include "policy/text.hpp"

namespace autogate::config {
namespace {

using reading::Context;
using reading::Layers;
using reading::Setting;

void read_mode(const Layers& layers, const Context& context, Settings& settings) {
  const Setting& forbidden = layers.merged["forbid"]["modes"];
  const Setting& written = layers.merged["tools"]["approvalMode"];
  const std::optional<policy::Mode>& flag = context.overrides.mode;
  const std::string name = written.text() == "auto_edit" ? "auto-edit" : written.text();
  policy::Mode wanted = policy::mode_named(name).value_or(settings.mode);
  if (flag && !layers.mode_is_managed) wanted = *flag;
  if (flag && *flag != wanted) {
    context.notices.push_back(written.about("is managed, so --mode is ignored"));
  }
  settings.mode = reading::permitted_mode(wanted, forbidden, context);
  settings.mode_fixed = layers.mode_is_managed;
  for (const std::string& name : forbidden.texts()) {
    settings.forbidden_modes.push_back(*policy::mode_named(name));
  }
}

Audit read_audit(const Setting& entry, const Context& context) {
  Audit audit{.path = entry["path"].path()};
  // On stdio, stdout carries the protocol.
  audit.to_stdout = context.overrides.serving && entry["stdout"].is_true();
  const bool stdout_alone = audit.to_stdout && entry["path"];
  if (audit.path.empty() && !stdout_alone) audit.path = state_directory() + "/audit.jsonl";
  entry["rotateBytes"].into(audit.rotate_bytes);
  entry["retentionDays"].into(audit.retention_days);
  return audit;
}

Approvals read_approvals(const Setting& entry, const Context& context) {
  Approvals approvals;
  entry["waitSeconds"].into(approvals.wait);
  entry["lifetimeSeconds"].into(approvals.lifetime);
  context.if_available([&] {
    approvals.webhook_secret = entry["webhookSecret"].expanded();
    if (!entry["webhook"].expanded().empty()) approvals.webhook = entry["webhook"].url();
  });
  return approvals;
}

Limits read_limits(const Setting& entry) {
  Limits limits;
  entry["messageBytes"].into(limits.message_bytes);
  entry["depth"].into(limits.depth);
  entry["pendingCalls"].into(limits.pending_calls);
  entry["idleSessionSeconds"].into(limits.idle_session);
  entry["callsPerMinute"].into(limits.calls_per_minute);
  entry["reviewsPerMinute"].into(limits.reviews_per_minute);
  return limits;
}

std::string read_public_url(const Setting& setting, const Context& context) {
  std::string url;
  context.if_available([&] { url = setting.expanded().empty() ? "" : setting.url(); });
  while (url.ends_with('/')) url.pop_back();
  return url;
}

/// `settings` has its places and its mode.
void read_policy(const Setting& root, const Context& context, Settings& settings) {
  policy::Policy& in_force = settings.policy;
  settings.rule_texts = reading::read_rules(root);
  try {
    in_force.rules = policy::RuleSet(settings.rule_texts, in_force.places);
  } catch (const policy::BadRule& error) {
    reading::check_rules(root);
    throw SettingsError(error.what());
  }
  in_force.hints = reading::read_hints(root, context);
  const Setting& review = root["permissions"]["autoMode"];
  review["classifyAllShell"].into(in_force.classify_all_shell);
  review["mcp"]["forwardArguments"].into(in_force.forward_arguments);

  const std::vector<std::string> suspended = suspended_rules(settings);
  if (settings.mode == policy::Mode::automatic && !suspended.empty()) {
    context.notices.push_back("these allow rules are too broad, and are suspended in auto mode: " +
                              policy::printable(policy::join(suspended, ", ")));
  }
}

void require_name_if_rules_do(const Overrides& overrides, const Settings& settings) {
  if (!overrides.wrapped || overrides.wrapped->name) return;
  if (const auto rule = settings.policy.rules.naming_other_than(settings.servers.front().name)) {
    throw SettingsError("the rule " + policy::printable(*rule) +
                        " names a server, and could miss this one, which has no name: add --name");
  }
}

std::shared_ptr<const Team> team_of(const Layers& layers, const Context& context) {
  Team team = reading::read_team(layers.merged, context);
  team.serve.listen_is_managed = layers.listen_is_managed;
  team.serve.public_url = read_public_url(layers.merged["serve"]["publicUrl"], context);
  team.policy_source = layers.policy_source;
  team.watched_files = layers.candidates;
  reading::append_new(team.watched_files, layers.records);
  reading::append_new(team.watched_files, reading::key_files(layers.merged));
  return std::make_shared<const Team>(std::move(team));
}

}  // namespace

std::shared_ptr<const Settings> load(const Overrides& overrides) {
  Settings settings{
      .state_directory = state_directory(), .task = overrides.task, .serving = overrides.serving};
  const Context context{overrides, start_directory_of(overrides), settings.notices};
  std::vector<std::string> workspace = workspace_of(overrides);
  const Layers layers = reading::read_layers(context, workspace);
  const Setting& root = layers.merged;

  settings.files = layers.files;
  settings.lockdown = layers.lockdown;
  settings.saves_rules = !overrides.serving && !layers.forbids_allow_rules;
  read_mode(layers, context, settings);
  reading::read_servers(root, context, settings);
  settings.classifier = reading::read_classifier(root, context);
  settings.permission_request_hooks = read_hooks(root["hooks"]["PermissionRequest"], context);
  settings.permission_denied_hooks = read_hooks(root["hooks"]["PermissionDenied"], context);
  settings.audit = read_audit(root["audit"], context);
  settings.approvals = read_approvals(root["approvals"], context);
  settings.limits = read_limits(root["limits"]);
  settings.redis_url = root["store"]["redisUrl"].expanded();
  settings.redis_ca_file = root["store"]["caFile"].path();
  settings.team = team_of(layers, context);
  settings.public_url = settings.team->serve.public_url;

  settings.policy.places = reading::read_places(layers, context, settings);
  settings.policy.places.workspace = std::move(workspace);
  read_policy(root, context, settings);
  require_name_if_rules_do(overrides, settings);
  return std::make_shared<const Settings>(std::move(settings));
}

}  // namespace autogate::config
