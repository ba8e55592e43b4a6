#pragma once

#include <string>

#include <boost/json/serialize.hpp>

#include "mcp/http/message.hpp"

namespace autogate::team::responses {

[[nodiscard]] inline mcp::http::Response json(unsigned status, const boost::json::object& body) {
  return {status, {{"Content-Type", "application/json"}}, boost::json::serialize(body)};
}

[[nodiscard]] inline mcp::http::Response error(unsigned status, std::string_view message) {
  return json(status, {{"error", message}});
}

/// An answer in OAuth's form. `code` is empty when no credential was given; `parameters` go first
/// in the challenge, each ending in a comma and a space. `description` holds no quote.
[[nodiscard]] inline mcp::http::Response challenge(const std::string& code,
                                                   const std::string& description,
                                                   const std::string& parameters = "") {
  mcp::http::Response response =
      json(code == "insufficient_scope" ? 403 : 401,
           {{"error", code.empty() ? "unauthorized" : code}, {"error_description", description}});
  std::string header = "Bearer " + parameters + R"(realm="autogate")";
  if (!code.empty()) header += ", error=\"" + code + "\", error_description=\"" + description + '"';
  response.headers.emplace_back("WWW-Authenticate", std::move(header));
  return response;
}

}  // namespace autogate::team::responses
