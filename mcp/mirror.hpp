#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcp/http/message.hpp"
#include "mcp/service.hpp"

// The headers in which a stateless HTTP request repeats parts of its body.
namespace autogate::mcp {

/// An argument whose schema has `x-mcp-header`.
struct MirroredParameter {
  std::string header;             ///< With its `Mcp-Param-`.
  std::vector<std::string> path;  ///< Of keys, from the arguments down.
};

/// Fails if an annotation breaks the rules; an HTTP client must then leave the tool out.
[[nodiscard]] Result<std::vector<MirroredParameter>> mirrored_parameters(const Json& input_schema);

/// `Mcp-Method`, and `Mcp-Name` where the method has one.
[[nodiscard]] http::Headers request_headers(std::string_view method, const Object& params);
[[nodiscard]] http::Headers parameter_headers(const std::vector<MirroredParameter>& parameters,
                                              const Json& arguments);

// Each gives the error for a header that is missing, malformed or unlike the body.
[[nodiscard]] std::optional<Error> check_request_headers(const http::Headers& headers,
                                                         const Request& request);
[[nodiscard]] std::optional<Error> check_parameter_headers(
    const http::Headers& headers, const std::vector<MirroredParameter>& parameters,
    const Json& arguments);

[[nodiscard]] bool is_parameter_header(std::string_view name);

}  // namespace autogate::mcp
