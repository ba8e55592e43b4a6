#include "gateway/store/conversations.hpp"

#include <rapidcheck.h>

#include "gateway/store/conversation_keys.hpp"
#include "gateway/store/sqlite/database.hpp"
#include "tests/gateway/store/back_ends.hpp"

namespace autogate::store {
namespace {

class ConversationsTest : public OnEachBackEnd {
 protected:
  const Conversation talk{"ann", "talk"};
};
ON_EACH_BACK_END(ConversationsTest);

std::vector<std::string> texts_in(Conversations& conversations, const Conversation& conversation) {
  std::vector<std::string> texts;
  std::ranges::transform(await(conversations.history(conversation)), std::back_inserter(texts),
                         &policy::Event::text);
  return texts;
}

TEST_P(ConversationsTest, AChangeElsewhereIsSeen) {
  Conversations here(open());
  Conversations elsewhere(open());
  EXPECT_EQ(await(here.state(talk)), ConversationState());

  const ConversationState changed{.mode = policy::Mode::manual,
                                  .denials = {1, 2, 3, 4, "print", "a \"reason\"\n", 5}};
  await(elsewhere.update(talk, [&](ConversationState& state) { state = changed; }));
  EXPECT_EQ(await(elsewhere.state(talk)), changed);
  if (GetParam() == "redis") eventually([&] { return await(here.state(talk)) == changed; });
  EXPECT_EQ(await(here.state(talk)), changed);
  EXPECT_EQ(await(here.state({"bob", "talk"})), ConversationState());
}

TEST_P(ConversationsTest, NoUpdateIsLost) {
  on_threads(4, [&](int) {
    Conversations conversations(open());
    for (int turn = 0; turn < 15; ++turn) {
      await(conversations.update(talk, [](auto& state) { ++state.denials.total_block; }));
    }
  });
  EXPECT_EQ(await(Conversations(open()).state(talk)).denials.total_block, 60);
}

TEST_P(ConversationsTest, EventsKeepTheirOrderAcrossProcesses) {
  Conversations gateway(open());
  Conversations hook(open());
  await(hook.add_user_message(talk, "first"));
  gateway.add_call(talk, {.tool = "mcp__a:1__b", .text = "batched", .refused = true});
  await(hook.add_user_message(talk, "second"));
  await(hook.add_user_message(talk, "second"));
  gateway.add_call(talk, {.text = "last"});

  EXPECT_THAT(texts_in(gateway, talk), ElementsAre("first", "batched", "second", "last"));
  ASSERT_TRUE(eventually([&] { return texts_in(hook, talk).size() == 4; }));
  EXPECT_EQ(texts_in(hook, talk), texts_in(gateway, talk));
  const std::vector<policy::Event> events = await(hook.history(talk));
  EXPECT_EQ(events[0].type, policy::Event::Type::user_message);
  EXPECT_EQ(events[1].tool, "mcp__a:1__b");
  EXPECT_TRUE(events[1].refused);
  EXPECT_FALSE(events[3].refused);
}

TEST_P(ConversationsTest, CallsDoNotPushOutTheUsersWords) {
  {
    Conversations ending(open());
    await(ending.add_user_message(talk, "the task"));
    for (int call = 1; call <= 1000; ++call) ending.add_call(talk, {.text = std::to_string(call)});
  }
  Conversations later(open());
  const std::vector<std::string> texts = texts_in(later, talk);
  ASSERT_EQ(texts.size(), policy::events_kept + 1);
  EXPECT_EQ(texts[0], "the task");
  EXPECT_EQ(texts[1], "961");
  EXPECT_EQ(texts.back(), "1000");
}

TEST_P(ConversationsTest, ATransientOneKeepsOnlyCallsAndCounters) {
  Conversations conversations(open());
  const Conversation transient{"ann", "", true};
  await(conversations.add_user_message(transient, "words"));
  conversations.add_call(transient, {.text = "call"});
  await(conversations.update(transient, [](ConversationState& state) {
    state = {.mode = policy::Mode::yolo, .denials = {.total_block = 1}};
  }));
  EXPECT_EQ(await(conversations.state(transient)),
            (ConversationState{.denials = {.total_block = 1}}));
  EXPECT_THAT(texts_in(conversations, transient), ElementsAre("call"));
  await(conversations.flush());
  EXPECT_THAT(await(conversations.list()), IsEmpty());
}

TEST_P(ConversationsTest, ListsTheMostRecentFirst) {
  Conversations conversations(open());
  await(conversations.announce({"bob", "left"}));
  std::this_thread::sleep_for(2ms);
  await(conversations.announce({"bob", "quiet"}));
  std::this_thread::sleep_for(2ms);
  await(conversations.add_user_message(talk, "fix it"));
  conversations.add_call(talk, {.tool = "Bash"});
  await(conversations.flush());

  const std::vector<ConversationSummary> all = await(conversations.list());
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[0].conversation, talk);
  EXPECT_EQ(all[0].last_message, "fix it");
  EXPECT_EQ(all[0].last_tool, "Bash");
  EXPECT_TRUE(all[0].running);
  EXPECT_TRUE(all[1].running);
  EXPECT_FALSE(all[2].running);
}

TEST(Conversations, AStateThatHasNotChangedIsNotReadAgain) {
  const test::Scratch home;
  Conversations conversations(sqlite::open_records(home.path()));
  const Conversation talk{"ann", "talk"};
  await(conversations.update(talk, [](auto& state) { state.mode = policy::Mode::plan; }));
  await(conversations.state(talk));
  sqlite::Database(home.path("store.db")).run("DELETE FROM records");  // Changes no revision.
  EXPECT_EQ(await(conversations.state(talk)).mode, policy::Mode::plan);
}

TEST(Conversations, KeysLeadBackToTheirConversation) {
  EXPECT_TRUE(rc::check([](const std::string& principal, const std::string& id, bool transient) {
    const Conversation conversation{principal, id, transient};
    RC_ASSERT(conversation_in(key_of(family::calls, conversation)) == conversation);
  }));
}

}  // namespace
}  // namespace autogate::store
