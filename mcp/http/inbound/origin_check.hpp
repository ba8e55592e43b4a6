#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcp/http/server.hpp"

// Keeps web pages of other sites away from the server, DNS rebinding included.
namespace autogate::mcp::http::inbound {

/// Why a request with these headers is refused, if it is.
[[nodiscard]] std::optional<std::string> forbidden(const Headers& headers,
                                                   const ServerOptions& options);

/// Whether the operator has let pages of this origin in.
[[nodiscard]] bool is_listed_origin(std::string_view origin, const ServerOptions& options);

}  // namespace autogate::mcp::http::inbound
