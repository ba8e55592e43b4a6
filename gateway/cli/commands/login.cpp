#include "mcp/oauth/login.hpp"

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <stdexcept>

#include "gateway/cli/options.hpp"
#include "gateway/routing/hub.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

config::Server server_to_sign_in_to(const config::Settings& settings, const std::string& name) {
  const auto server = std::ranges::find(settings.servers, name, &config::Server::name);
  if (server == settings.servers.end()) {
    throw std::runtime_error("the settings have no server \"" + name +
                             "\"; for one that a client wraps, add --url URL");
  }
  if (server->url.empty()) {
    throw std::runtime_error("\"" + name + "\" is a local server: give it credentials in its env");
  }
  if (mcp::http::find_header({server->headers.begin(), server->headers.end()}, "Authorization")) {
    throw std::runtime_error("\"" + name + "\" has an Authorization header, which is used instead");
  }
  return *server;
}

unsigned short redirect_port(const std::string& text) {
  const std::optional<std::size_t> port = whole_number(text);
  if (!port || *port > UINT16_MAX) throw std::runtime_error("--port must be a number up to 65535");
  return static_cast<unsigned short>(*port);
}

mcp::Task<> sign_in(mcp::Remote remote, const Invocation& given) {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  const mcp::Result<mcp::http::Url> url = mcp::http::Url::parse(remote.url);
  if (!url) throw std::runtime_error(url.error().message);
  mcp::oauth::Party party{std::make_shared<mcp::http::Client>(executor), *url, remote.ca_file,
                          remote.oauth};
  mcp::oauth::LoginOptions options{remote.headers, given.values("--scope"),
                                   redirect_port(given.value("--port").value_or("0"))};
  options.show = [&](const std::string& page) {
    std::cout << "Sign in at:\n\n  " << page << "\n" << std::endl;
    if (!given.has("--no-browser")) mcp::oauth::open_in_browser(executor, page);
  };
  const auto failure = co_await mcp::oauth::log_in(std::move(party), std::move(options));
  if (failure) throw std::runtime_error("cannot sign in: " + policy::printable(failure->message));
}

int run_login(const Invocation& given) {
  const std::string name = given.value("SERVER").value_or("server");
  config::Overrides overrides = given.overrides();
  if (const auto url = given.value("--url")) overrides.wrapped = {.name = name, .url = *url};
  if (!overrides.wrapped && !given.has("SERVER")) {
    throw std::runtime_error("name a server from the settings, or give --url URL");
  }
  const auto settings = config::load(overrides);
  const config::Server server = server_to_sign_in_to(*settings, name);
  mcp::run_to_end(
      sign_in(std::get<mcp::Remote>(routing::upstream_options(*settings, server).target), given));
  std::cout << "Signed in to " << policy::printable(name) << ".\n";
  return 0;
}

}  // namespace

Command login_command() {
  return {.name = "login",
          .summary = "Sign in to a remote server that uses OAuth",
          .parameters = {{"SERVER", "Its name in the settings"},
                         {"--url", "Its URL, if the settings do not hold it", "URL"},
                         {"--scope", "Ask for this scope too", "SCOPE", true},
                         {"--port", "Listen here for the browser's return", "PORT"},
                         {"--no-browser", "Only print the address of the sign-in page"}},
          .run = run_login};
}

}  // namespace autogate::cli
