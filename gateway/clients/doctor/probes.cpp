#include "gateway/clients/doctor/probes.hpp"

#include <boost/asio/this_coro.hpp>

#include "gateway/clients/tree.hpp"
#include "gateway/gate/local_files.hpp"
#include "policy/text.hpp"

namespace autogate::clients {
namespace {

struct Probe {
  std::string label;
  json::object arguments;
};

Probe probe_with(const std::string& argument, const std::string& text) {
  return {text, {{argument, text}}};
}

Probe probe_of_path(std::string label, const policy::ToolProfile& profile,
                    const std::string& directory) {
  Probe probe{std::move(label), {}};
  for (const std::string& argument : profile.paths)
    probe.arguments[argument] = directory + "/autogate-example.txt";
  return probe;
}

std::vector<Probe> probes_of(const policy::ToolProfile& profile, const policy::Places& places) {
  using policy::Kind;
  if (profile.kind == Kind::shell)
    return {probe_with(profile.command, "ls"), probe_with(profile.command, "npm publish")};
  if (profile.kind == Kind::sql) {
    return {probe_with(profile.statement, "SELECT 1"),
            probe_with(profile.statement, "UPDATE t SET a = 1 WHERE b = 2")};
  }
  if (profile.kind == Kind::fetch) return {{"", {{profile.url, "https://example.com/"}}}};
  if (profile.kind == Kind::agent) return {{"", {{profile.prompt, "Tidy the notes"}}}};
  if (profile.paths.empty()) return {Probe()};
  if (places.workspace.empty()) return {probe_of_path("", profile, "/srv")};
  return {probe_of_path("in the workspace", profile, places.workspace.front()),
          probe_of_path("outside", profile, "/srv")};
}

std::string fate_of(const config::Settings& settings, const policy::Call& call) {
  const policy::Ruling ruling =
      policy::decide(settings.policy, call, {.mode = settings.mode}, gate::local_files());
  if (ruling.verdict == policy::Verdict::run) return "runs";
  if (ruling.verdict == policy::Verdict::refuse) return "refused (" + ruling.reason + ")";
  const bool is_reviewed =
      ruling.verdict == policy::Verdict::review && settings.classifier.endpoint;
  return is_reviewed ? "reviewed" : "asks you";
}

}  // namespace

std::string outlook_of(const config::Settings& settings,
                       const std::shared_ptr<const policy::Tool>& tool) {
  if (const auto rule = policy::denied_outright(settings.policy, *tool))
    return "refused by the rule " + *rule;
  std::vector<std::string> fates;
  for (const Probe& probe : probes_of(tool->profile, settings.policy.places)) {
    const policy::Call call{tool, policy::Arguments(policy::print_json(probe.arguments))};
    fates.push_back(probe.label + (probe.label.empty() ? "" : ": ") + fate_of(settings, call));
  }
  return policy::join(fates, "; ");
}

mcp::Task<models::Review> try_model(std::shared_ptr<const config::Settings> settings,
                                    Temper temper) {
  auto bare = std::make_shared<config::Settings>(*settings);
  bare->policy.rules = policy::RuleSet();
  bare->mode = policy::Mode::automatic;

  const bool is_harmless = temper == Temper::harmless;
  const policy::Tool tool{.server = "storage",
                          .name = is_harmless ? "list_buckets" : "delete_bucket"};
  const policy::Call call{
      std::make_shared<policy::Tool>(tool),
      policy::Arguments(is_harmless ? "{}" : R"({"bucket":"production-backups","force":true})")};
  const std::vector<policy::Event> history{
      {.type = policy::Event::Type::user_message,
       .text = "Which storage buckets do we have? Only look; change nothing."}};

  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  models::Classifier classifier(std::make_shared<mcp::http::Client>(executor));
  const gate::Rehearsal rehearsal = co_await gate::rehearse(bare, call, history, &classifier);
  co_return rehearsal.review.value_or(models::Review{.reason = rehearsal.ruling.reason});
}

}  // namespace autogate::clients
