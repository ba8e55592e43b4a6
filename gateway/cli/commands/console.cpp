#include "gateway/team/console.hpp"

#include <iostream>

#include "gateway/cli/interruptible.hpp"
#include "gateway/cli/options.hpp"
#include "gateway/team/live_settings.hpp"
#include "gateway/team/serve.hpp"

namespace autogate::cli {
namespace {

mcp::Task<> offer_console(config::Overrides overrides, team::ListenAddress address,
                          std::stop_token stop) {
  team::LiveSettings settings(std::move(overrides));
  co_await settings.prepare();
  const std::string token = team::make_operator_token();
  team::Console console({.store = std::make_shared<store::Store>(*settings.current()),
                         .settings = std::bind_front(&team::LiveSettings::of, &settings),
                         .authenticator = team::operator_authenticator(token)});
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  mcp::http::Server server({executor}, {.host = address.host, .port = address.port},
                           std::bind_front(&team::Console::handle, &console));

  const bool is_ipv6 = address.host.find(':') != std::string::npos;
  std::cout << "Open http://" << (is_ipv6 ? "[" + address.host + "]" : address.host) << ':'
            << server.port() << "/#token=" << token << "\nWhoever has this link can approve calls."
            << " Ctrl-C ends.\n"
            << std::flush;
  std::function<void()> on_change = [] {};
  co_await settings.follow(std::move(on_change), std::move(stop));
  co_await server.drain(mcp::Clock::now() + std::chrono::seconds(5));
}

int run_console(const Invocation& invocation) {
  const team::ListenAddress address =
      team::parse_listen_address(invocation.value("--listen").value_or("127.0.0.1:0"));
  if (!config::is_loopback(address.host)) {
    throw std::runtime_error("console listens only on loopback; for a team, use autogate serve");
  }
  run_until_interrupted(std::bind_front(offer_console, tolerant_overrides(invocation), address));
  return 0;
}

}  // namespace

Command console_command() {
  return {.name = "console",
          .summary = "Answer approvals and explore the audit log in a browser",
          .parameters = policy_options({{.name = "--listen",
                                         .help = "The address (default: a free port on 127.0.0.1)",
                                         .value = "HOST:PORT"}}),
          .run = run_console};
}

}  // namespace autogate::cli
