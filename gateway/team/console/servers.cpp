#include "gateway/team/console/servers.hpp"

#include <algorithm>
#include <array>

#include "config/calls.hpp"
#include "gateway/store/json_lines.hpp"
#include "policy/review/redaction.hpp"
#include "policy/text.hpp"

namespace autogate::team::console {
namespace {

void write_server(std::string& json, const config::Server& server, const Health& health) {
  store::ObjectWriter object(json);
  object.text("name", server.name);
  object.flag("remote", !server.url.empty());
  const auto known = std::ranges::find(health, server.name, &routing::ServerHealth::name);
  const routing::ServerHealth state = known == health.end() ? routing::ServerHealth() : *known;
  object.text("state", state.up ? "up" : state.problem.empty() ? "idle" : "down");
  object.text("problem", policy::printable(policy::redact(state.problem)));
  store::append_json_array(object.member("tools"), state.offered, [&json](const auto& tool) {
    store::ObjectWriter entry(json);
    entry.text("name", policy::printable(tool->name));
    entry.text("kind", name_of(tool->profile.kind));
    entry.close();
  });
  object.close();
}

mcp::Task<> check_server(std::shared_ptr<const config::Settings> settings, config::Server server,
                         Health& health) {
  routing::ServerHealth found{.name = server.name};
  const auto tools = co_await routing::survey(std::move(settings), std::move(server));
  found.up = tools.has_value();
  if (tools) {
    for (const routing::OfferedTool& offered : *tools) found.offered.push_back(offered.tool);
  } else {
    found.problem = tools.error().message;
  }
  health.push_back(std::move(found));
}

/// A tool that a server has listed is better known than one that the settings describe.
policy::Call call_in(const mcp::Object& body, const config::Settings& settings,
                     const Health& health) {
  policy::Call call;
  try {
    call = config::read_call(settings, body.to_json().to_value().as_object());
  } catch (const std::runtime_error& error) {
    throw Refusal(400, error.what());
  }
  const auto server = std::ranges::find(health, call.tool->server, &routing::ServerHealth::name);
  if (server == health.end() || body.find("profile") != nullptr) return call;
  const auto listed = std::ranges::find(server->offered, call.tool->name, &policy::Tool::name);
  if (listed != server->offered.end()) call.tool = *listed;
  return call;
}

}  // namespace

Response list_servers(const config::Settings& settings, const Health& health) {
  std::string json;
  store::ObjectWriter object(json);
  store::append_json_array(
      object.member("servers"), settings.servers,
      [&](const config::Server& server) { write_server(json, server, health); });
  object.close();
  return json_response(std::move(json));
}

mcp::Task<Health> check_servers(std::shared_ptr<const config::Settings> settings) {
  Health health;
  std::vector<mcp::Task<>> checks;
  for (const config::Server& server : settings->servers) {
    checks.push_back(check_server(settings, server, health));
  }
  co_await mcp::all_of(std::move(checks));
  co_return health;
}

mcp::Task<Response> try_call(std::shared_ptr<const config::Settings> settings, Health health,
                             mcp::Object body) {
  const policy::Call call = call_in(body, *settings, health);
  const gate::Rehearsal rehearsal =
      co_await gate::rehearse(settings, call, std::vector<policy::Event>(), nullptr);

  constexpr std::array<std::string_view, 4> verdicts{"run", "refuse", "review", "ask"};
  std::string json;
  store::ObjectWriter object(json);
  object.text("verdict", verdicts.at(static_cast<std::size_t>(rehearsal.ruling.verdict)));
  object.text("stage", name_of(rehearsal.ruling.stage));
  object.text("reason", policy::printable(rehearsal.ruling.reason));
  object.text("kind", name_of(call.tool->profile.kind));
  object.text("mode", name_of(settings->mode));
  object.flag("hasClassifier", settings->classifier.endpoint.has_value());
  store::append_json_array(object.member("steps"), rehearsal.notes, [&json](const auto& note) {
    store::ObjectWriter step(json);
    step.text("stage", name_of(note.stage));
    step.text("finding", policy::printable(policy::redact(note.finding)));
    step.close();
  });
  object.close();
  co_return json_response(std::move(json));
}

}  // namespace autogate::team::console
