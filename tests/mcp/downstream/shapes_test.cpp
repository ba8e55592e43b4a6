#include "mcp/downstream/shapes.hpp"

#include <gtest/gtest.h>

namespace autogate::mcp::downstream {
namespace {

TEST(Shapes, ResultsChangeOnlyWhereTheRevisionCannotCarryThem) {
  struct Case {
    const char* version;
    const char* method;
    const char* given;
    const char* fitted = given;
  };
  const char* audio = R"({"content":[{"type":"audio","mimeType":"audio/wav","data":""}]})";
  const std::vector<Case> cases = {
      {"2025-11-25", "tools/call", R"({ "content":[], "structuredContent":{"n":1.0} })"},
      {"2025-11-25", "tools/call", R"({"structuredContent":[1.0]})",
       R"({"content":[{"type":"text","text":"[1.0]"}]})"},
      {"2025-11-25", "tools/call", R"({"content":[],"structuredContent":null})",
       R"({"content":[]})"},
      {"2025-11-25", "tools/list", R"({"tools":[{"outputSchema":{"type":"object"}}]})"},
      {"2025-11-25", "tools/list", R"({"tools":[{"name":"a","outputSchema":{"type":"array"}}]})",
       R"({"tools":[{"name":"a"}]})"},
      {"2025-03-26", "tools/call", audio},
      {"2024-11-05", "tools/call", audio,
       R"({"content":[{"type":"text","text":"Audio (audio/wav) that this client's protocol )"
       R"(revision cannot carry."}]})"},
      {"2025-03-26", "prompts/get", R"({"messages":[{"content":{"type":"resource_link"}}]})",
       R"({"messages":[{"content":{"type":"text",)"
       R"("text":"Resource link: {\"type\":\"resource_link\"}"}}]})"},
      {"2024-11-05", "tools/call", R"({"content":7})"},
      {"2024-11-05", "tools/call", "null"},
  };
  for (const auto& [version, method, given, fitted] : cases) {
    EXPECT_EQ(session_result(method, *Json::parse(given), version).text(), fitted);
  }
}

TEST(Shapes, AStatelessClientMayNotShareWhatItCaches) {
  const Json list = *Json::parse(R"({"ttlMs":5,"cacheScope":"public"})");
  EXPECT_EQ(stateless_result("tools/list", list).to_json().text(),
            R"({"ttlMs":5,"cacheScope":"private","resultType":"complete"})");
}

TEST(Shapes, AUrlQuestionHasAnIdOnlyInASession) {
  const Json entry = *Json::parse(R"({"method":"elicitation/create","params":{"mode":"url"}})");
  const Request in_session = session_question(question_from(entry), "2025-11-25");
  EXPECT_TRUE(in_session.params.string_at("elicitationId"));
  EXPECT_EQ(stateless_question(in_session).text(), entry.text());
  EXPECT_FALSE(may_ask({.capabilities = *Json::parse(R"({"elicitation":{}})")}, in_session));
  EXPECT_TRUE(may_ask({.capabilities = *Json::parse(R"({"elicitation":{"url":{}}})")}, in_session));
}

}  // namespace
}  // namespace autogate::mcp::downstream
