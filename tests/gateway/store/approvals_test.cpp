#include "gateway/store/approvals.hpp"

#include <atomic>
#include <set>

#include <boost/json/parse.hpp>

#include "gateway/store/times.hpp"
#include "tests/gateway/store/back_ends.hpp"

namespace autogate::store {
namespace {

class ApprovalsTest : public OnEachBackEnd {};
ON_EACH_BACK_END(ApprovalsTest);

Approval question(std::string fingerprint = "print", bool listed = true) {
  return {.call = "call",
          .conversation = {"ann", "talk"},
          .fingerprint = std::move(fingerprint),
          .server = "db",
          .tool = "query",
          .arguments = R"({"price":19.990,"text":"a\nb"})",
          .reason = "why",
          .choices = {Choice::reject, Choice::allow_once},
          .rules_to_save = {"Bash(ls)"},
          .listed = listed,
          .created = time_now(),
          .expires = time_now() + 600s};
}

TEST_P(ApprovalsTest, IsAnsweredOnceWithAChoiceThatItOffers) {
  Approvals approvals(open());
  const std::string id = await(approvals.open(question())).id;
  EXPECT_FALSE(await(approvals.answer("unknown", {Choice::allow_once, "bob"})));
  EXPECT_FALSE(await(approvals.answer(id, {Choice::allow_always, "bob"})));
  EXPECT_EQ(await(approvals.spend_answered("ann", "print")), std::nullopt);
  EXPECT_TRUE(await(approvals.answer(id, {Choice::reject, "bob"})));
  EXPECT_FALSE(await(approvals.answer(id, {Choice::allow_once, "eve"})));
  EXPECT_THAT(await(approvals.pending()), IsEmpty());

  const std::optional<Approval> spent = await(approvals.spend_answered("ann", "print"));
  ASSERT_TRUE(spent && spent->answer);
  EXPECT_EQ(spent->answer->choice, Choice::reject);
  EXPECT_EQ(spent->answer->by, "bob");
  EXPECT_EQ(spent->arguments, question().arguments);
  EXPECT_THAT(spent->rules_to_save, ElementsAre("Bash(ls)"));
}

TEST_P(ApprovalsTest, IsSpentOnceAndOnlyByItsOwnCall) {
  Approvals approvals(open());
  const std::string id = await(approvals.open(question())).id;
  await(approvals.answer(id, {Choice::allow_once, "bob"}));
  EXPECT_FALSE(await(approvals.spend(id, "eve", "print")));
  EXPECT_FALSE(await(approvals.spend(id, "ann", "other")));
  EXPECT_FALSE(await(approvals.spend_answered("eve", "print")));

  std::atomic<int> spent = 0;
  on_threads(8, [&](int thread) {
    Approvals replica(open());
    auto attempt = thread % 2 == 0 ? replica.spend(id, "ann", "print")
                                   : replica.spend_answered("ann", "print");
    spent += await(std::move(attempt)) ? 1 : 0;
  });
  EXPECT_EQ(spent, 1);
}

TEST_P(ApprovalsTest, ARepeatedCallIsListedOnce) {
  std::array<std::string, 6> ids;
  on_threads(6, [&](int thread) { ids.at(thread) = await(Approvals(open()).open(question())).id; });
  EXPECT_THAT(ids, testing::Each(ids[0]));

  Approvals approvals(open());
  Approval on_screen = await(approvals.open(question("print", false)));
  const std::string own_id = on_screen.id;
  EXPECT_NE(own_id, ids[0]);
  EXPECT_EQ(await(approvals.pending()).size(), 1U);
  on_screen.listed = true;
  EXPECT_EQ(await(approvals.open(on_screen)).id, ids[0]);
  EXPECT_FALSE(await(approvals.find(own_id)));

  Approval of_another = question();
  of_another.conversation.principal = "bob";
  EXPECT_NE(await(approvals.open(of_another)).id, ids[0]);
}

TEST_P(ApprovalsTest, AnExpiredOneIsGone) {
  Approvals approvals(open());
  Approval late = question();
  late.expires = time_now() - 1ms;
  const std::string id = await(approvals.open(late)).id;
  EXPECT_FALSE(await(approvals.answer(id, {Choice::allow_once, "bob"})));
  EXPECT_FALSE(await(approvals.spend(id, "ann", "print")));
  EXPECT_THAT(await(approvals.pending()), IsEmpty());
}

Task<> count_wake(Approvals& approvals, std::string id, int& woken) {
  const mcp::Wake wake = co_await approvals.wait(id, mcp::Clock::now() + 60s, std::stop_token());
  if (wake == mcp::Wake::raised) ++woken;
}

Task<> answer_or_void_all(Approvals& approvals) {
  const std::vector<Approval> pending = co_await approvals.pending();
  const Answer yes{Choice::allow_once, "bob"};
  for (const Approval& approval : pending) {
    if (approval.fingerprint == "0") {
      co_await approvals.spend(approval.id, "ann", "0");
    } else {
      co_await approvals.answer(approval.id, yes);
    }
  }
}

TEST_P(ApprovalsTest, HeldCallsWakeOnAnswersFromElsewhere) {
  Approvals here(open());
  Approvals elsewhere(open());
  int woken = 0;
  std::vector<Task<>> tasks;
  for (int call = 0; call < 50; ++call) {
    const std::string id = await(here.open(question(std::to_string(call)))).id;
    tasks.push_back(count_wake(here, id, woken));
  }
  tasks.push_back(answer_or_void_all(elsewhere));
  await(mcp::all_of(std::move(tasks)));
  EXPECT_EQ(woken, 50);
}

TEST_P(ApprovalsTest, AWaitEndsAtItsDeadlineOrWhenStopped) {
  Approvals approvals(open());
  const std::string id = await(approvals.open(question())).id;
  EXPECT_EQ(await(approvals.wait(id, mcp::Clock::now() + 10ms, {})), mcp::Wake::timed_out);

  std::stop_source stop;
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(10ms);
    stop.request_stop();
  });
  EXPECT_EQ(await(approvals.wait(id, mcp::never, stop.get_token())), mcp::Wake::stopped);
}

TEST_P(ApprovalsTest, ShowsWhetherAPersonWatches) {
  Approvals gateway(open());
  Approvals terminal(open());
  EXPECT_FALSE(await(gateway.watched()));
  await(terminal.mark_watched());
  EXPECT_TRUE(await(gateway.watched()));
  await(terminal.stop_watching());
  EXPECT_FALSE(await(gateway.watched()));
}

TEST(Approvals, TheListingKeepsArgumentsAsWritten) {
  const std::string listing = to_listing({question(), question()});
  EXPECT_THAT(listing, HasSubstr(R"("arguments":{"price":19.990,)"));
  EXPECT_EQ(boost::json::parse(listing).at("approvals").at(1).at("tool"), "query");
  EXPECT_EQ(to_listing({}), R"({"approvals":[]})");
}

}  // namespace
}  // namespace autogate::store
