#include <algorithm>

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <re2/re2.h>

#include "policy/path.hpp"
#include "policy/paths/glob.hpp"
#include "policy/rules/command_pattern.hpp"
#include "policy/text.hpp"
#include "tests/policy/decide/rows.hpp"

namespace autogate::policy::rows {
namespace {

/// Between one and `most` of the `|`-separated `choices`.
std::vector<std::string> some_of(std::string_view choices, std::size_t most) {
  const std::vector<std::string_view> all = split(choices, '|');
  const auto below = [](std::size_t end) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end));
  };
  std::vector<std::string> chosen(below(most) + 1);
  for (std::string& one : chosen) one = all[below(all.size())];
  return chosen;
}

std::string some_path() {
  return join(some_of(".|..|src|links|out|deep|env|plan|hooks|private|plan.md|.env|.git|a", 5),
              "/");
}

std::string some_call() {
  const std::string start =
      some_of("read |write |edit |list |search |search_all |bash cat |bash rm |bash tool ", 1)[0];
  return start + some_path();
}

std::vector<std::string> some_rules(const std::string& list) {
  std::vector<std::string> rules = some_of(
      "Read(src/**)|Read(**/plan.md)|Read(//etc/**)|Read(.env)|Edit|Edit(links/*)|Write(a)|"
      "Bash(cat *)|Bash(rm)|Bash(tool *)|Bash|mcp__fs|mcp__fs__read(path:*a)|Grep",
      3);
  for (std::string& rule : rules) rule.insert(0, list + " ");
  return rules;
}

TEST(DecisionProperties, AFastFileCallLandsOnAnOrdinaryWorkspaceFile) {
  EXPECT_TRUE(rc::check([] {
    const std::string path = some_path();
    if (ruling_on("", "write " + path).verdict != Verdict::run) return;
    const std::string written = "/home/dev/project/" + path;
    for (const std::string& reading : {written, normal_path(written)}) {
      const std::string real = project_files().resolve(reading).value();
      RC_ASSERT(is_within("/home/dev/project", real));
      RC_ASSERT(!real.ends_with("/.env") && (real + "/").find("/.git/") == std::string::npos);
    }
  }));
}

TEST(DecisionProperties, SpellingsOfOnePathAgree) {
  EXPECT_TRUE(rc::check([] {
    const std::string rules = join(some_rules("deny"), " + ");
    const std::string path = some_path();
    const std::string outcome = outcome_of(ruling_on(rules, "write " + path));
    for (const char* start : {"./", ".//", "/home/dev/project/", "~/project/", "../project/"}) {
      RC_ASSERT(outcome_of(ruling_on(rules, std::string("write ") + start + path)) == outcome);
    }
  }));
}

TEST(DecisionProperties, NoAllowRuleOrOrderOvercomesARestriction) {
  EXPECT_TRUE(rc::check([] {
    const std::string call = some_call();
    std::vector<std::string> rules = some_rules(some_of("deny|ask", 1)[0]);
    const Ruling restricted = ruling_on(join(rules, " + "), call);
    RC_ASSERT(restricted.verdict != Verdict::run || ruling_on("", call).verdict == Verdict::run);
    if (restricted.stage != Stage::deny_rule && restricted.stage != Stage::ask_rule) return;
    std::ranges::copy(some_rules("allow"), std::back_inserter(rules));
    std::ranges::reverse(rules);
    RC_ASSERT(outcome_of(ruling_on(join(rules, " + "), call)) == outcome_of(restricted));
  }));
}

TEST(DecisionProperties, WhatPlanModeRunsEveryModeRuns) {
  EXPECT_TRUE(rc::check([] {
    const std::string call = some_call();
    bool ran = false;
    for (const Mode mode :
         {Mode::plan, Mode::manual, Mode::auto_edit, Mode::automatic, Mode::yolo}) {
      const bool runs = ruling_on("", call, mode).verdict == Verdict::run;
      RC_ASSERT(runs || !ran);
      ran = runs;
    }
  }));
}

TEST(DecisionProperties, TheIndexFindsEveryCommandRuleThatMatches) {
  EXPECT_TRUE(rc::check([] {
    const std::string command = join(some_of("one|two|only|o", 4), " ");
    std::vector<std::string> rules(4);
    bool matches = false;
    for (std::string& rule : rules) {
      const std::string pattern = join(some_of("one|two|*|on*|*nly|o", 3), " ");
      const bool is_only_stars = pattern.find_first_not_of("* ") == std::string::npos;
      matches |= is_only_stars || policy::rules::CommandPattern(pattern).matches(command);
      rule = "deny Bash(" + pattern + ")";
    }
    RC_ASSERT((ruling_on(join(rules, " + "), "bash " + command).stage == Stage::deny_rule) ==
              matches);
  }));
}

TEST(DecisionProperties, GlobsAgreeWithRegularExpressions) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<std::string> names = some_of("a|b|*|**|a*|*b|?|[ab]b", 4);
    std::string expression;
    for (std::string name : names) {
      const bool spans = name == "**";
      RE2::GlobalReplace(&name, "\\*", "[^/]*");
      RE2::GlobalReplace(&name, "\\?", "[^/]");
      expression += spans ? "(/[^/]+)*" : "/" + name;
    }
    const paths::Glob glob("/", join(names, "/"));
    const std::string path = "/" + join(some_of("a|b|ab|bb|.a", 4), "/");
    RC_ASSERT(glob.matches(path) == RE2::FullMatch(path, expression));
    RC_ASSERT(!glob.matches(path) || glob.may_match_below(normal_path(path + "/..")));
  }));
}

}  // namespace
}  // namespace autogate::policy::rows
