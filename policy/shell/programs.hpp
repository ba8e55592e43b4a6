#pragma once

#include "policy/shell/step.hpp"

namespace autogate::policy::shell {

/// Looks up the step's program in the table, and records what it does with its arguments.
void judge_program(Step& step);

}  // namespace autogate::policy::shell
