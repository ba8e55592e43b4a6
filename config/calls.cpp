#include "config/calls.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>

#include "config/profiles.hpp"
#include "policy/text.hpp"

namespace autogate::config {
namespace {

/// Stand-ins, so that a call can be tried with no server set up. `eval`'s conversations use them.
void describe_sample_server(Server& server) {
  if (server.name == "fs") server.profile_name = "filesystem";
  if (server.name == "shell") {
    server.profile["run_command"] = {.kind = policy::Kind::shell, .command = "command"};
  }
  if (server.name == "db") {
    server.profile["query"] = {
        .kind = policy::Kind::sql, .statement = "sql", .dialect = "postgres"};
  }
}

Server assumed_server(const Settings& settings, std::string_view name) {
  Server server{.name = std::string(name), .cwd = settings.policy.places.start_directory};
  for (const std::vector<Server>* list : {&settings.described, &settings.servers}) {
    const auto found = std::ranges::find(*list, name, &Server::name);
    if (found != list->end()) server = *found;
  }
  if (!server.profile_name.empty() || !server.profile.empty() || !server.url.empty()) return server;
  // Only the running server can tell its own name, by which a shipped profile attaches.
  const std::string command_line = server.command + " " + policy::join(server.args, " ");
  for (const std::string_view profile : shipped_profile_names()) {
    const std::string text(profile);
    if (name == profile || command_line.find("server-" + text) != std::string::npos ||
        command_line.find(text + "/mcp") != std::string::npos ||
        command_line.find(text + "-mcp") != std::string::npos ||
        command_line.find("/" + text + "@") != std::string::npos) {
      server.profile_name = profile;
    }
  }
  if (server.profile_name.empty() && server.command.empty()) describe_sample_server(server);
  return server;
}

std::string written_name(const boost::json::object& written, std::string_view key) {
  const boost::json::value* value = written.if_contains(key);
  if (value == nullptr || !value->is_string() || value->get_string().empty()) {
    throw std::runtime_error("a call needs \"" + std::string(key) + "\", a name");
  }
  return std::string(value->get_string());
}

}  // namespace

policy::Tool assumed_tool(const Settings& settings, std::string_view server,
                          std::string_view tool) {
  return describe_tool(assumed_server(settings, server), "", {{"name", tool}});
}

policy::Call read_call(const Settings& settings, const boost::json::object& written) {
  const std::string name = written_name(written, "tool");
  Server server = assumed_server(settings, written_name(written, "server"));
  if (const boost::json::value* profile = written.if_contains("profile")) {
    boost::json::object tools;
    tools[name] = *profile;
    try {
      server.profile = parse_profile(tools);
    } catch (const BadProfile& fault) {
      throw std::runtime_error((fault.key.empty() ? "profile" : "profile." + fault.key) + " " +
                               fault.what());
    }
  }
  const boost::json::value* arguments = written.if_contains("arguments");
  return {std::make_shared<const policy::Tool>(describe_tool(server, "", {{"name", name}})),
          arguments == nullptr ? policy::Arguments()
                               : policy::Arguments(policy::print_json(*arguments))};
}

}  // namespace autogate::config
