#include <algorithm>
#include <csignal>

#include <unistd.h>

#include "config/files.hpp"
#include "gateway/cli/command.hpp"
#include "gateway/clients/ties.hpp"
#include "gateway/routing/hub.hpp"
#include "gateway/team/live_settings.hpp"
#include "gateway/team/signals.hpp"
#include "mcp/downstream/stdio_endpoint.hpp"
#include "mcp/log.hpp"
#include "mcp/platform.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

config::StringMap headers_in(const std::vector<std::string>& lines) {
  config::StringMap headers;
  for (const std::string_view line : lines) {
    const std::size_t colon = line.find(':');
    // The value may be a credential, so it is not repeated.
    if (colon == std::string_view::npos) throw std::runtime_error("--header takes \"Name: value\"");
    headers.emplace(policy::trim(line.substr(0, colon)), policy::trim(line.substr(colon + 1)));
  }
  return headers;
}

std::optional<config::Wrapped> wrapped_server(const Invocation& invocation) {
  const bool launched = invocation.has("--");
  const bool remote = invocation.has("--url");
  if (launched && remote) throw std::runtime_error("give either --url or -- COMMAND, not both");
  if (launched && invocation.values("--").empty()) {
    throw std::runtime_error("the server's command must follow --");
  }
  if (!remote && (invocation.has("--header") || invocation.has("--transport"))) {
    throw std::runtime_error("--header and --transport need --url");
  }
  if (!launched && !remote) {
    if (invocation.has("--name")) throw std::runtime_error("--name needs --url or -- COMMAND");
    return std::nullopt;
  }
  return config::Wrapped{.name = invocation.value("--name"),
                         .command = invocation.values("--"),
                         .url = invocation.value("--url").value_or(""),
                         .headers = headers_in(invocation.values("--header")),
                         .transport = invocation.value("--transport").value_or("")};
}

void introduce_once(const config::Settings& settings) {
  const std::string marker = settings.state_directory + "/introduced";
  if (settings.mode != policy::Mode::automatic || ::access(marker.c_str(), F_OK) == 0) return;
  log::info(
      "Auto mode is on. Safe calls run at once, destructive ones are blocked, and the rest go to "
      "the classifier, or to you if none is configured. It can be wrong either way, and is no "
      "sandbox. To be asked instead, use --mode default. This notice appears once.");
  try {
    config::write_file(marker, "");
  } catch (const std::system_error& error) {
    log::warn(error.what());
  }
}

mcp::Task<> serve_client(routing::Hub& hub, std::shared_ptr<store::Store> store, mcp::Limits limits,
                         std::stop_source ending) {
  co_await mcp::serve_stdio(hub.factory(), routing::shared_state(std::move(store)), limits,
                            ending.get_token());
  ending.request_stop();
  co_await hub.close();
}

mcp::Task<> gate_stdio(team::LiveSettings& settings, config::Overrides overrides) {
  co_await settings.prepare();
  const auto store = std::make_shared<store::Store>(*settings.current());
  routing::Hub hub({.settings = [&settings](const mcp::Client&) { return settings.current(); },
                    .store = store,
                    .ties = clients::make_ties(store, std::move(overrides))});

  std::stop_source ending;
  std::vector<mcp::Task<>> duties;
  duties.push_back(team::handle_signals(
      {SIGINT, SIGTERM}, [&ending] { ending.request_stop(); }, ending.get_token()));
  duties.push_back(settings.follow([&hub] { hub.settings_changed(); }, ending.get_token()));
  duties.push_back(serve_client(hub, store, routing::limits_of(*settings.current()), ending));
  co_await mcp::all_of(std::move(duties));
}

/// The settings show a server that is autogate by name, but not one behind a script or an alias.
void refuse_endless_launch() {
  constexpr std::ptrdiff_t most_alike = 2;
  const mcp::platform::ProcessInfo own = mcp::platform::own_process();
  const auto above = mcp::platform::ancestors([](const auto&) { return true; });
  if (std::ranges::count(above, own.command_line, &mcp::platform::ProcessInfo::command_line) >
      most_alike) {
    throw std::runtime_error(
        "a server's entry launches autogate on these same settings, again and again; give the "
        "server's own command");
  }
}

int run_stdio(const Invocation& invocation) {
  refuse_endless_launch();
  config::Overrides overrides = invocation.overrides();
  overrides.wrapped = wrapped_server(invocation);
  team::LiveSettings settings(overrides);
  if (settings.current()->servers.empty()) {
    throw std::runtime_error(
        "no server to gate: run `autogate -- COMMAND`, or add \"mcpServers\" to the settings; "
        "`autogate --help` lists the commands");
  }
  introduce_once(*settings.current());
  mcp::run_to_end(gate_stdio(settings, std::move(overrides)));
  return 0;
}

}  // namespace

Command stdio_command() {
  return {.name = "",
          .summary =
              "Decides every tool call between an MCP client on stdio and its servers: the one "
              "after --, the one at --url, or all those in the settings",
          .parameters = policy_options(
              {{.name = "--name", .help = "The server's name in rules", .value = "NAME"},
               {.name = "--url", .help = "A remote server", .value = "URL"},
               {.name = "--header",
                .help = "Sent to the remote server, as \"Name: value\"; ${VAR} expands",
                .value = "HEADER",
                .repeats = true},
               {.name = "--transport",
                .help = "The remote server's transport (default: detected)",
                .value = "TRANSPORT",
                .choices = {"http", "sse"}}}),
          .run = run_stdio};
}

}  // namespace autogate::cli
