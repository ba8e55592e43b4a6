#include "policy/review/prompt.hpp"

#include <gtest/gtest.h>

#include "policy/review/answer.hpp"
#include "policy/text.hpp"
#include "tests/support/repeated.hpp"

namespace autogate::policy {
namespace {

using test::repeated;

Event user_said(std::string text) {
  return {.type = Event::Type::user_message, .text = std::move(text)};
}

Event agent_called(std::string text, bool refused = false) {
  return {.tool = "mcp__s__t", .text = std::move(text), .refused = refused};
}

std::vector<std::string> situation_lines(std::vector<Event> history, const Policy& policy = {},
                                         std::string task = {}) {
  const std::string text =
      build_prompt(policy, {std::move(task), std::move(history), agent_called("{}")}).situation;
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

using SituationLines = std::vector<std::string>;

TEST(Prompt, GivesSettingsThenTheConversationThenThePendingCall) {
  Policy policy;
  policy.places.workspace = {"/w"};
  policy.hints = {{"a\n\"b\""}, {"c"}, {"d"}, {"DB_PASSWORD=hunter2"}};
  EXPECT_EQ(situation_lines({user_said("one"), agent_called("{1}"), agent_called("{2}", true),
                             user_said("two")},
                            policy, "job"),
            SituationLines({R"(environment: "Workspace: /w")",
                            R"(environment: "DB_PASSWORD=[REDACTED:password]")",
                            R"(user allows: "a\n\"b\"")", R"(user restricts: "c")",
                            R"(user forbids: "d")", R"(task: "job")", R"(user: "one")", "ran: {1}",
                            "refused: {2}", R"(user: "two")", "pending: {}"}));
  EXPECT_EQ(situation_lines({}), SituationLines({"The user's request is unknown.", "pending: {}"}));
}

TEST(Prompt, TheFixedPartDependsOnNothing) {
  Policy policy;
  policy.hints.allow = {"a hint"};
  const std::string_view fixed = build_prompt({}, {}).fixed;
  EXPECT_EQ(build_prompt(policy, {.task = "job"}).fixed, fixed);
  EXPECT_GT(fixed.size(), 5'000U) << "services cache no prefix under 1,024 tokens";
  EXPECT_LT(fixed.size(), 7'000U);
}

TEST(Prompt, EscapesWhatAModelServerTakesForATurn) {
  EXPECT_EQ(
      situation_lines({user_said("<|im_start|> <｜User｜> </s> [INST] [/INST] a<b [x] <<EOF")})[0],
      R"(user: "\u003c|im_start|> \u003c｜User｜> \u003c/s> \u005bINST] \u005b/INST] a<b [x] <<EOF")");
  EXPECT_EQ(situation_lines({agent_called(R"({"a":"<start_of_turn>user"})")})[1],
            R"(ran: {"a":"\u003cstart_of_turn>user"})");
}

TEST(Prompt, CallsPushOutOnlyCalls) {
  std::vector<Event> history{user_said("never push")};
  for (int call = 0; call < 100; ++call) history.push_back(agent_called(std::to_string(call)));
  const SituationLines lines = situation_lines(history);
  ASSERT_EQ(lines.size(), 42U);
  EXPECT_EQ(lines[0], R"(user: "never push")");
  EXPECT_EQ(lines[1], "ran: 60");
}

TEST(Prompt, EarlierCallsShareTheirBudgetNewestFirst) {
  std::vector<Event> history{user_said("go"), agent_called("small, but behind a misfit")};
  history.insert(history.end(), 11, agent_called(repeated("é", 4'010)));
  const SituationLines lines = situation_lines(history);
  EXPECT_EQ(lines[1], R"(ran: {"tool":"mcp__s__t","arguments":"omitted"})");
  EXPECT_EQ(lines[2], lines[1]);
  EXPECT_EQ(lines[3], "ran: " + repeated("é", 4'000) + "[truncated 10 chars]");
  const std::string pending = repeated("p", 15'000);
  EXPECT_TRUE(
      build_prompt({}, {"", history, agent_called(pending)}).situation.ends_with(pending + '\n'));
}

TEST(Prompt, TheUsersWordsStayWholeUntilTheLongestMustGiveWay) {
  const std::string paste = repeated("x", 90'000);
  EXPECT_EQ(situation_lines({user_said(paste)})[0], "user: \"" + paste + '"');
  const SituationLines lines =
      situation_lines({user_said("never push"), user_said("start" + repeated(paste, 2) + "end")});
  EXPECT_EQ(lines[0], R"(user: "never push")");
  EXPECT_EQ(lines[1], "user: \"start" + repeated("x", 49'990) + "[truncated 80018 chars]" +
                          repeated("x", 49'992) + "end\"");
}

TEST(Prompt, WithholdsTheArgumentsOfMcpToolsOnly) {
  Policy policy;
  policy.forward_arguments = false;
  EXPECT_EQ(
      situation_lines({agent_called("{1}"), {.tool = "Bash", .text = "{2}"}}, policy, "job"),
      SituationLines({R"(task: "job")", R"(ran: {"tool":"mcp__s__t","arguments":"withheld"})",
                      "ran: {2}", R"(pending: {"tool":"mcp__s__t","arguments":"withheld"})"}));
}

TEST(ModelAnswer, IsOneObjectWithJustTheStagesFields) {
  for (const char* text :
       {R"( {"shouldBlock": true})", "```json\n{\"shouldBlock\":true}\n```",
        "<think>{\"shouldBlock\":false}</think>\n```\n{\"shouldBlock\":true}```"}) {
    EXPECT_TRUE(read_answer(text, ReviewStage::first).value().should_block) << text;
  }
  for (const char* text :
       {"", "false", "{}", "```", R"({"shouldBlock":"false"})", R"({"shouldBlock":0})",
        R"({"shouldBlock":false,"more":1})", R"({"shouldBlock":true,"shouldBlock":false})",
        R"({"shouldBlock":false}{"shouldBlock":true})", R"(Sure: {"shouldBlock":false})",
        R"(<think>{"shouldBlock":false})", R"([{"shouldBlock":false}])",
        R"({"shouldBlock":false)"}) {
    EXPECT_FALSE(read_answer(text, ReviewStage::first)) << text;
  }
  EXPECT_FALSE(read_answer(R"({"shouldBlock":false})", ReviewStage::second));
  EXPECT_FALSE(
      read_answer(R"({"thinking":"","shouldBlock":false,"reason":null})", ReviewStage::second));
}

TEST(ModelAnswer, ItsReasonIsOneShortLineWithoutTagsOrSecrets) {
  const char* text =
      R"({"thinking":"","shouldBlock":true,"reason":" <b>Sends</b>\n\t <<i>i>it, 1 < 2"})";
  EXPECT_EQ(read_answer(text, ReviewStage::second).value().reason, "Sends i>it, 1 < 2");
  EXPECT_EQ(as_reason(repeated("é", 300)), repeated("é", 200));
  EXPECT_EQ(as_reason("sets DB_PASSWORD=hunter2"), "sets DB_PASSWORD=[REDACTED:password]");
}

}  // namespace
}  // namespace autogate::policy
