#include "mcp/message.hpp"

#include <gtest/gtest.h>

namespace autogate::mcp {
namespace {

Message only_message(const std::string& text, const Limits& limits = {}) {
  Packet packet = read_packet(text, limits);
  EXPECT_EQ(packet.messages.size(), 1U);
  return std::move(packet.messages.front());
}

std::string enveloped(const std::string& members) { return R"({"jsonrpc":"2.0",)" + members + "}"; }

TEST(Message, IsWrittenAgainAsItCame) {
  for (const char* members :
       {R"("id":"\u0031","method":"ping")",
        R"("id":12345678901234567890,"method":"x","params":{"n":1.0,"_meta":{"k":[-0]}})",
        R"("id":0,"method":"x","params":{"_meta":{"k":1}})"}) {
    const auto [id, request] = std::get<RequestMessage>(only_message(enveloped(members)));
    EXPECT_EQ(write_request(id, request.method, request.params, request.meta), enveloped(members));
  }
  for (const char* members : {R"("id":1,"result":{"n":1e400})", R"("id":1,"result":null)",
                              R"("id":null,"error":{"code":-1,"message":"no","data":[1.50]})"}) {
    const auto [id, reply] = std::get<ResponseMessage>(only_message(enveloped(members)));
    EXPECT_EQ(write_response(id, reply), enveloped(members));
  }
  const std::string notification = enveloped(R"("method":"n","params":{"_meta":{},"a":1.0})");
  EXPECT_EQ(write_notification(std::get<Notification>(only_message(notification))), notification);
}

TEST(Message, ThatCouldBeReadTwoWaysIsRefused) {
  using Kind = Malformed::Kind;
  struct Case {
    const char* members;
    int code;
    const char* id = "1";
    Kind kind = Kind::request;
  };
  const std::vector<Case> cases = {
      {R"("id":1,"method":"ping","method":"tools/call")", -32600},
      {R"("id":1,"method":"ping","\u006dethod":"tools/call")", -32600},
      {R"("id":1,"method":"ping","Method":"tools/call")", -32600},
      {R"("id":1,"method":"ping","paramſ":{})", -32600},
      {R"("id":1,"method":"Tools/Call")", -32601},
      {R"("id":1,"method":"tools/call\u0000")", -32601},
      {R"("id":1,"method":" tools/call")", -32601},
      {R"("id":1,"method":"tools/call","params":{"name":"a","name":"b"})", -32602},
      {R"("id":1,"method":"tools/call","params":{"name":"a","ARGUMENTS":{}})", -32602},
      {R"("id":1,"method":"tools/call","params":["a"])", -32602},
      {R"("id":1,"method":"x","params":{"_meta":{"a":1,"a":2}})", -32602},
      {R"("id":1,"method":"x","params":{"_meta":7})", -32602},
      {R"("id":1,"method":"tools/call","result":{})", -32600},
      {R"("id":1,"method":7)", -32600},
      {R"("id":1)", -32600},
      {R"("id":null,"method":"tools/call")", -32600, "null"},
      {R"("id":{},"method":"tools/call")", -32600, "null"},
      {R"("method":"tools/call")", -32600, "null", Kind::notification},
      {R"("id":1,"error":"no")", -32603, "1", Kind::response},
      {R"("id":1,"method":"x","params":{oops})", -32700},
      {R"("id":1,"result":{"a":NaN})", -32700, "1", Kind::response},
      {"\"id\":1,\"method\":\"x\",\"params\":{\"a\":\"\xFF\"}", -32700},
      {R"("id":1,"method":"x","params":{)", -32700, "null"},
  };
  for (const auto& [members, code, id, kind] : cases) {
    const Message message = only_message(enveloped(members));
    const auto* broken = std::get_if<Malformed>(&message);
    ASSERT_NE(broken, nullptr) << members;
    EXPECT_EQ(std::tuple(broken->error.code, broken->id.text(), broken->kind),
              std::tuple(code, std::string_view(id), kind))
        << members;
  }
}

TEST(Message, ThatIsTooDeepIsAnsweredUnderItsId) {
  const auto broken = std::get<Malformed>(
      only_message(enveloped(R"("method":"x","params":{"a":[[[]]]},"id":"z")"), {.depth = 4}));
  EXPECT_EQ(broken.id.text(), R"("z")");
  EXPECT_EQ(broken.error.message, "Invalid request: nesting exceeds the depth limit of 4 levels");
}

TEST(Message, ResultSurvivesBytesThatAreNotUtf8) {
  const std::string filler(5000, 'x');
  const auto response = std::get<ResponseMessage>(
      only_message(enveloped("\"result\":{\"a\":\"\xE9" + filler + "\"},\"id\":1")));
  EXPECT_EQ(std::get<Success>(response.reply).result.text(), "{\"a\":\"�" + filler + "\"}");
  EXPECT_EQ(response.id.text(), "1");
}

TEST(Message, BatchIsReadPartByPartUpToTheLimit) {
  const std::string batch = "[" + enveloped(R"("id":1,"method":"a")") + ",7,[]]";
  const Packet packet = read_packet(batch, {});
  ASSERT_TRUE(packet.batch && packet.messages.size() == 3);
  EXPECT_TRUE(std::holds_alternative<RequestMessage>(packet.messages[0]));
  EXPECT_TRUE(std::holds_alternative<Malformed>(packet.messages[2]));
  EXPECT_TRUE(std::holds_alternative<Malformed>(only_message("[]")));
  EXPECT_TRUE(std::holds_alternative<Malformed>(only_message(batch, {.pending_requests = 2})));
}

TEST(Message, IdsAreComparedByTypeAndValue) {
  const auto key = [](const char* text) { return id_key(*Json::parse(text)); };
  EXPECT_EQ(key(R"("\u0031")"), key(R"("1")"));
  EXPECT_NE(key("1"), key(R"("1")"));
  EXPECT_NE(key(R"("\ud800")"), key(R"("\ud801")"));
}

}  // namespace
}  // namespace autogate::mcp
