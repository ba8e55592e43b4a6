#pragma once

#include <optional>
#include <string_view>

#include "mcp/service.hpp"

// Fits what a server of any revision said to the revision of the client that will read it.
namespace autogate::mcp::downstream {

/// Returns `result` itself if it needs no change.
[[nodiscard]] Json session_result(std::string_view method, Json result, std::string_view version);
[[nodiscard]] Request session_question(Request question, std::string_view version);

[[nodiscard]] Object stateless_result(std::string_view method, const Json& result);
/// An entry of `inputRequests`.
[[nodiscard]] Json stateless_question(Request question);
[[nodiscard]] Request question_from(const Json& entry);
/// The questions in a session-era server's error that asks for visits to URLs.
[[nodiscard]] Object url_questions(const Error& error);

/// Whether a client with these capabilities may be asked this.
[[nodiscard]] bool may_ask(const ClientProfile& client, const Request& question);

void set_meta(Object& holder, std::string_view key, Json value);

}  // namespace autogate::mcp::downstream
