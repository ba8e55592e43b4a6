// What the HTTP transports demand of a request, and the statuses with which they turn one away.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcp/http/server.hpp"
#include "mcp/message.hpp"

namespace autogate::mcp::downstream {

inline constexpr std::string_view version_header = "MCP-Protocol-Version";

void refuse(http::Exchange& exchange, unsigned status, std::string text, const Json& id = {});
void refuse_method(http::Exchange& exchange, std::string allowed);
void refuse_unknown_session(http::Exchange& exchange);

/// Only JSON, since any other type could be posted by a form on a foreign page.
bool admit_content_type(http::Exchange& exchange);

/// Answers a packet in which nothing can be acted on.
bool refuse_if_malformed(http::Exchange& exchange, const Packet& packet);

[[nodiscard]] std::optional<Error> check_stateless(const http::Headers& headers,
                                                   const Request& request);
[[nodiscard]] unsigned stateless_status(int code);

}  // namespace autogate::mcp::downstream
