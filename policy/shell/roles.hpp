#pragma once

#include "policy/shell/invocation.hpp"
#include "policy/shell/step.hpp"

/// Records what a program does with each word, by the role that the table gives it.
namespace autogate::policy::shell {

/// Comes first, since options say where and how deep the operands are taken.
void apply_options(Step& step, Invocation& call);
void apply_operands(Step& step, Invocation& call);

}  // namespace autogate::policy::shell
