#pragma once

#include <string_view>

#include <boost/json/object.hpp>

#include "config/settings.hpp"
#include "policy/call.hpp"

namespace autogate::config {

/// What the policy is to know of one entry of a server's `tools/list`. `reported_name` is the name
/// that the server gives itself.
[[nodiscard]] policy::Tool describe_tool(const Server& server, std::string_view reported_name,
                                         const boost::json::object& definition);

}  // namespace autogate::config
