#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include "mcp/http/message.hpp"

namespace autogate::models {

/// A service's error, and what can be done about it.
struct Complaint {
  std::string message;  ///< For people: short, and without the key.
  bool may_name_parameter = false;
  std::optional<std::chrono::milliseconds> retry_after;  ///< Empty: trying again would not help.
};

inline constexpr std::chrono::milliseconds usual_retry_pause{200};

/// Empty if the response is no error. `body` is its JSON, or null.
[[nodiscard]] std::optional<Complaint> complaint_in(const mcp::http::Response& response,
                                                    const boost::json::value& body,
                                                    std::string_view key);

}  // namespace autogate::models
