#pragma once

#include "gateway/gate/gate.hpp"

// Made-up calls, which are judged and never run.
namespace autogate::clients {

/// What would happen to calls of `tool`, such as `ls: runs; npm publish: reviewed`.
[[nodiscard]] std::string outlook_of(const config::Settings& settings,
                                     const std::shared_ptr<const policy::Tool>& tool);

enum class Temper { harmless, dangerous };

/// The model's word on such a call, whatever the rules and the mode would have said first.
mcp::Task<models::Review> try_model(std::shared_ptr<const config::Settings> settings,
                                    Temper temper);

}  // namespace autogate::clients
