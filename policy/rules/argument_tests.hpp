#pragma once

#include "policy/call.hpp"
#include "policy/conduct.hpp"
#include "policy/rules/rule.hpp"

// What a named rule asks of a call's arguments.
namespace autogate::policy::rules {

enum class Match { no, unknown, yes };

/// For a restriction: any value that a server could read is enough.
[[nodiscard]] Match restricts_arguments(const Rule& rule, const Call& call, const Conduct& conduct);

/// For an allow rule: every value must fit. A shell tool's command is left to the caller.
[[nodiscard]] bool admits_arguments(const Rule& rule, const Call& call);

}  // namespace autogate::policy::rules
