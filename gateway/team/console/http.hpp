#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "mcp/http/message.hpp"
#include "mcp/json.hpp"

// What the API's handlers have in common.
namespace autogate::team::console {

using mcp::http::Request;
using mcp::http::Response;

/// Ends a request with `{"error": message}`.
struct Refusal : std::runtime_error {
  Refusal(unsigned with_status, const std::string& message)
      : std::runtime_error(message), status(with_status) {}

  unsigned status;
};

[[nodiscard]] Response json_response(std::string json);

[[nodiscard]] std::string_view path_of(const Request& request);
/// Decoded. Empty if it is absent.
[[nodiscard]] std::string query_value(const Request& request, std::string_view name);
/// Throws Refusal unless the body is a JSON object that can be read in only one way.
[[nodiscard]] mcp::Object body_of(const Request& request);

}  // namespace autogate::team::console
