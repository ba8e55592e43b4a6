#pragma once

#include <optional>
#include <string>

#include "config/load.hpp"

namespace autogate::team {

struct ListenAddress {
  std::string host;  ///< An IPv6 address has no brackets here.
  unsigned short port = 0;
};

/// `HOST:PORT` or `[IPV6]:PORT`. Throws std::invalid_argument.
[[nodiscard]] ListenAddress parse_listen_address(const std::string& text);

/// `flag`, or else the address in the settings. Throws too if it would expose a gateway that has no
/// `auth`.
[[nodiscard]] ListenAddress listen_address(const config::Settings& settings,
                                           std::optional<std::string> flag);

/// Runs the HTTP gateway until SIGTERM or SIGINT, and then lets the calls under way finish.
/// `listen` stands in for the address in the settings. Throws if it cannot start.
void serve(config::Overrides overrides, const std::optional<std::string>& listen);

}  // namespace autogate::team
