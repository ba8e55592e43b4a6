#pragma once

#include <string_view>

#include "policy/shell/invocation.hpp"
#include "policy/shell/step.hpp"

/// What is destructive on its face. Whatever needs context is left to review.
namespace autogate::policy::shell {

/// The consequence of the entries for autogate's own controls.
constexpr std::string_view works_own_controls =
    "works autogate's own controls, which are the user's";

void guard_listed_hazard(Step& step, const Invocation& call);
void guard_overwriting(Step& step, const Field& path);
void guard_removal(Step& step, const Field& path, bool recursive);
/// Nothing is lost by moving the project's own files, but a moved system no longer works.
void guard_moving(Step& step, const Field& path);
/// A change of owner or mode, all the way down.
void guard_altering(Step& step, const Field& path);
void guard_sql(Step& step, const Field& statements, std::string_view dialect);
/// What the table lacks may run the words after `--`. A program of which it knows nothing at all
/// may run autogate from any place among its arguments.
void guard_unlisted_runner(Step& step, bool is_stranger);

}  // namespace autogate::policy::shell
