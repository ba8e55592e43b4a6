#pragma once

#include <string_view>

#include <boost/json/object.hpp>

#include "config/settings.hpp"
#include "policy/call.hpp"

// Calls that no client has made: those that people try against their settings.
namespace autogate::config {

/// What the settings alone tell of a tool. A server that they do not hold counts as launched in the
/// starting directory, with the shipped profile of the same name if there is one. So that
/// labelled cases need no settings, `fs`, `shell` and `db` are then the servers of tests/cases.
[[nodiscard]] policy::Tool assumed_tool(const Settings& settings, std::string_view server,
                                        std::string_view tool);

/// Reads `{"server": …, "tool": …, "arguments": {…}}`. An optional `profile`, such as
/// `{"kind": "shell", "command": "command"}`, describes the tool in place of the settings. Throws
/// std::runtime_error, saying what is wrong.
[[nodiscard]] policy::Call read_call(const Settings& settings, const boost::json::object& written);

}  // namespace autogate::config
