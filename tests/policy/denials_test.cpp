#include "policy/denials.hpp"

#include <gtest/gtest.h>

namespace autogate::policy {
namespace {

TEST(Denials, AnAllowEndsBothStreaksAndKeepsTheTotals) {
  Denials denials{.consecutive_block = 2, .consecutive_unavailable = 1, .total_block = 5};
  note_allow(denials, "call");
  EXPECT_EQ(denials, (Denials{.total_block = 5}));
}

TEST(Denials, AnAllowDropsOnlyItsOwnFingerprint) {
  Denials denials{.blocked_fingerprint = "blocked"};
  note_allow(denials, "another");
  EXPECT_EQ(denials.blocked_fingerprint, "blocked");
  note_allow(denials, "blocked");
  EXPECT_EQ(denials.blocked_fingerprint, "");
}

TEST(Denials, ABlockCountsAndEndsTheOtherStreak) {
  Denials denials{.consecutive_unavailable = 1, .total_unavailable = 1};
  EXPECT_EQ(note_classifier_block(denials, "call", "why"), std::nullopt);
  EXPECT_EQ(denials, (Denials{.consecutive_block = 1,
                              .total_block = 1,
                              .total_unavailable = 1,
                              .blocked_fingerprint = "call",
                              .block_reason = "why"}));
}

TEST(Denials, AFailureCountsAndEndsTheOtherStreak) {
  Denials denials{.consecutive_block = 2, .total_block = 2};
  note_unavailable(denials, 7);
  EXPECT_EQ(denials, (Denials{.consecutive_unavailable = 1,
                              .total_block = 2,
                              .total_unavailable = 1,
                              .last_unavailable_ms = 7}));
}

TEST(Denials, TheBlockThatReachesALimitStoresNoFingerprint) {
  Denials streak{.consecutive_block = 2, .total_block = 2};
  EXPECT_EQ(note_classifier_block(streak, "call", "why"), Cause::consecutive_block);
  EXPECT_EQ(streak.blocked_fingerprint, "");

  Denials total{.total_block = 10, .total_unavailable = 9};
  EXPECT_EQ(note_classifier_block(total, "call", "why"), Cause::total_denial);
  EXPECT_EQ(total.blocked_fingerprint, "");
}

TEST(Denials, LimitsAreTestedInOrder) {
  EXPECT_EQ(limit_reached({.consecutive_block = 3, .total_block = 20}), Cause::total_denial);
  EXPECT_EQ(limit_reached({.consecutive_block = 3, .consecutive_unavailable = 2}),
            Cause::consecutive_block);
  EXPECT_EQ(limit_reached({.consecutive_unavailable = 2}), Cause::consecutive_unavailable);
  EXPECT_EQ(limit_reached({2, 1, 10, 9}), std::nullopt);
}

TEST(Denials, ARepeatIsRecognisedOnce) {
  Denials denials;
  note_guard_block(denials, "call", "why");
  EXPECT_FALSE(take_repeat(denials, "another"));
  EXPECT_TRUE(take_repeat(denials, "call"));
  EXPECT_FALSE(take_repeat(denials, "call"));
}

TEST(Denials, ABlockWithoutAFingerprintCannotBeRepeated) {
  Denials denials;
  note_guard_block(denials, "", "");
  EXPECT_EQ(denials.consecutive_block, 1);
  EXPECT_FALSE(take_repeat(denials, ""));
}

TEST(Denials, AnApprovalEndsTheStreaksAndTheTotalsOnlyAtTheirLimit) {
  Denials below{.consecutive_block = 3, .total_block = 19};
  note_approval(below, Cause::consecutive_block);
  EXPECT_EQ(below, (Denials{.total_block = 19}));

  Denials at_limit{.consecutive_block = 1, .total_block = 15, .total_unavailable = 5};
  note_approval(at_limit, Cause::total_denial);
  EXPECT_EQ(at_limit, Denials());
}

TEST(Denials, AnsweringAnAskRuleChangesNothing) {
  Denials denials{.consecutive_block = 2, .total_block = 20};
  note_approval(denials, Cause::ask_rule);
  EXPECT_EQ(denials, (Denials{.consecutive_block = 2, .total_block = 20}));
}

TEST(Denials, AFailingClassifierIsRetriedEveryThirtySecondsForever) {
  Denials denials;
  note_unavailable(denials, 0);
  note_unavailable(denials, 0);
  for (std::int64_t now = 30'000; now < 3'000'000; now += 30'000) {
    ASSERT_FALSE(retry_due(denials, now - 1));
    ASSERT_TRUE(retry_due(denials, now));
    note_unavailable(denials, now);
  }
}

}  // namespace
}  // namespace autogate::policy
