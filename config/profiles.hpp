#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/object.hpp>

#include "config/settings.hpp"
#include "policy/call.hpp"

namespace autogate::config {

/// Says what is wrong with a profile, and where in it.
struct BadProfile : std::runtime_error {
  BadProfile(std::string in_tool, std::string at_key, const std::string& problem)
      : std::runtime_error(problem), tool(std::move(in_tool)), key(std::move(at_key)) {}

  std::string tool;
  std::string key;  ///< Empty if the tool's entry is wrong as a whole.
};

/// Reads a map from tools' names to what they do, a user's or a shipped one. Throws BadProfile.
[[nodiscard]] std::map<std::string, policy::ToolProfile> parse_profile(
    const boost::json::object& tools);

[[nodiscard]] std::vector<std::string_view> shipped_profile_names();

/// What the policy is to know of one entry of a server's `tools/list`. `reported_name` is the name
/// that the server gives itself.
[[nodiscard]] policy::Tool describe_tool(const Server& server, std::string_view reported_name,
                                         const boost::json::object& definition);

/// The allow rules that auto mode suspends, for `tools` and for those that the settings describe.
[[nodiscard]] std::vector<std::string> suspended_rules(const Settings& settings,
                                                       std::vector<policy::Tool> tools = {});

}  // namespace autogate::config
