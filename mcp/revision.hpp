#pragma once

#include <algorithm>
#include <array>
#include <string_view>

// The protocol's revisions. They are dates, so they compare as text.
namespace autogate::mcp::revision {

inline constexpr std::string_view first = "2024-11-05";
inline constexpr std::string_view with_audio = "2025-03-26";
inline constexpr std::string_view with_elicitation = "2025-06-18";
inline constexpr std::string_view latest_session = "2025-11-25";
inline constexpr std::string_view stateless = "2026-07-28";

inline constexpr std::array of_sessions = {first, with_audio, with_elicitation, latest_session};

[[nodiscard]] constexpr bool is_session(std::string_view version) {
  return std::ranges::find(of_sessions, version) != of_sessions.end();
}

}  // namespace autogate::mcp::revision

// The stateless era's own keys in `_meta`.
namespace autogate::mcp::meta_key {

inline constexpr std::string_view version = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view capabilities = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view client_info = "io.modelcontextprotocol/clientInfo";
inline constexpr std::string_view server_info = "io.modelcontextprotocol/serverInfo";
inline constexpr std::string_view log_level = "io.modelcontextprotocol/logLevel";
inline constexpr std::string_view subscription = "io.modelcontextprotocol/subscriptionId";

}  // namespace autogate::mcp::meta_key
