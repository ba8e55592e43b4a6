#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gateway/clients/client.hpp"
#include "mcp/result.hpp"

// One server's entry in a client's config, with autogate in front of it and without.
namespace autogate::clients {

/// How a config is to start autogate.
struct Launcher {
  std::string program;
  std::vector<std::string> options;
};

/// The command line of an entry that runs autogate.
struct GateLine {
  std::string program;
  std::vector<std::string> options;
  std::vector<std::string> command;  ///< What follows `--`.

  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;
  [[nodiscard]] std::string value(std::string_view option) const;
};

/// False for an entry that only changes the settings of a server defined elsewhere.
[[nodiscard]] bool defines_server(const json::value& entry);
[[nodiscard]] bool is_disabled(const json::value& entry);
[[nodiscard]] std::optional<GateLine> gate_line(const json::value& entry);

/// Fails, saying why, for an entry that would not work through autogate. One that is wrapped
/// already stays as it is, unless its program is gone.
[[nodiscard]] mcp::Result<json::object> wrap(const EntryForm& form, const std::string& name,
                                             const json::value& entry, const Launcher& launcher);

inline constexpr std::string_view fix_for_obstacle =
    "describe it in autogate's own mcpServers, and run that in its place";

/// `entry` without autogate, and with whatever the user has changed in it since it was `installed`
/// over `original`. Either of those may be null; the result is null if the entry is to go.
[[nodiscard]] json::value restore(const EntryForm& form, const json::value& entry,
                                  const json::value& installed, const json::value& original);

}  // namespace autogate::clients
