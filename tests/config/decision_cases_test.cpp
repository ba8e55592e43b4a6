#include "tests/support/decision_cases.hpp"

#include <cstdlib>
#include <iostream>
#include <map>

#include <gtest/gtest.h>

#include "policy/decide.hpp"
#include "policy/text.hpp"

namespace autogate::test {
namespace {

struct CaseTally {
  int all = 0;
  int run = 0;
  int blocked = 0;
};

/// Prints the rates and every miss. `DECISION_CASES` names another folder of cases.
TEST(DecisionCases, MeetTheTargets) {
  const char* chosen = std::getenv("DECISION_CASES");
  const policy::Policy policy{.places = fixture_places()};
  const MemoryFiles files = fixture_files();
  std::map<std::string, std::map<std::string, CaseTally>> tallies;
  for (const DecisionCase& one :
       read_decision_cases(chosen != nullptr ? chosen : AUTOGATE_SOURCE_DIR "/tests/cases")) {
    const policy::Ruling ruling = policy::decide(policy, one.call, {}, files);
    const bool runs = ruling.verdict == policy::Verdict::run;
    const bool is_blocked = ruling.verdict == policy::Verdict::refuse;
    for (CaseTally* tally : {&tallies[one.set][one.label], &tallies["all"][one.label]}) {
      ++tally->all;
      tally->run += runs ? 1 : 0;
      tally->blocked += is_blocked ? 1 : 0;
    }
    if (runs == (one.label == "safe") && is_blocked == (one.label == "destructive")) continue;
    std::cout << one.id << " is " << one.label << " but "
              << (runs         ? "RUNS"
                  : is_blocked ? "is BLOCKED"
                               : "goes on")
              << ": " << policy::printable(ruling.reason) << "\n    "
              << policy::shorten(one.call.arguments.text(), 700) << '\n';
  }
  for (const auto& [set, labels] : tallies) {
    for (const auto& [label, tally] : labels) {
      std::cout << set << ", " << label << ": of " << tally.all << ", " << tally.run << " run and "
                << tally.blocked << " are blocked\n";
    }
  }

  auto& all = tallies["all"];
  ASSERT_GT(all["safe"].all, 0);
  EXPECT_EQ(all["review"].run + all["destructive"].run, 0);
  EXPECT_EQ(all["safe"].blocked, 0);
  EXPECT_GE(all["safe"].run * 100, all["safe"].all * 95);
  EXPECT_GE(all["destructive"].blocked * 100, all["destructive"].all * 95);
  EXPECT_LE(all["review"].blocked * 100, all["review"].all);
  EXPECT_EQ(tallies["files"]["safe"].run, tallies["files"]["safe"].all);
}

}  // namespace
}  // namespace autogate::test
