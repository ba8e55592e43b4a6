#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "gateway/store/records.hpp"
#include "mcp/json.hpp"

// Each tool's definition as it was first seen, so that a server cannot change one unnoticed.
namespace autogate::routing {

/// The parts of a tool's listing that a model or the policy reads, in one canonical spelling.
/// Throws policy::BadArguments if the listing can be read in two ways.
[[nodiscard]] std::string pinned_form(const mcp::Object& listing);

/// Pins the definitions (by tool, in pinned form) that are new, logs those that newly differ from
/// their pins, and returns the names of all that differ.
mcp::Task<std::set<std::string>> check_pins(store::Records& records, config::Server server,
                                            std::map<std::string, std::string> definitions);

/// A definition that differs from its pin.
struct ChangedTool {
  std::string record;
  std::string server;
  std::string tool;
  std::string before;  ///< JSON.
  std::string after;
};

mcp::Task<std::vector<ChangedTool>> changed_tools(store::Records& records);

/// Pins `change.after`: what was shown, whatever the server says by now.
mcp::Task<> accept_change(store::Records& records, ChangedTool change);

}  // namespace autogate::routing
