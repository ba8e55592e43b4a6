#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "policy/decide.hpp"
#include "tests/support/workspace.hpp"

// Decisions as rows of a table.
namespace autogate::policy::rows {

struct Row {
  /// Such as `deny Read(.env) + allow Bash(ls)`. The lists are allow, ask, deny and approver.
  const char* rules;
  /// The name of a tool in rows.cpp, a space, and its main argument or all its arguments as JSON.
  const char* call;
  /// fast, allowed, denied, asked, guard, own, external, review, or `mode ` and a verdict.
  const char* outcome;
};

[[nodiscard]] Call call_of(std::string_view written);
[[nodiscard]] Policy policy_of(std::string_view rules);
[[nodiscard]] std::string outcome_of(const Ruling& ruling);

/// The fixture workspace, with secrets and symlinks.
[[nodiscard]] const test::MemoryFiles& project_files();

[[nodiscard]] Ruling ruling_on(std::string_view rules, std::string_view call,
                               Mode mode = Mode::automatic);

void expect_rows(std::initializer_list<Row> table, Mode mode = Mode::automatic,
                 const FileSystem& files = project_files());

/// Under `rules`, `tool` has `outcome` with each of `subjects` as its main argument.
void expect_each(std::string_view rules, std::string_view tool, std::string_view outcome,
                 std::initializer_list<const char*> subjects);

}  // namespace autogate::policy::rows
