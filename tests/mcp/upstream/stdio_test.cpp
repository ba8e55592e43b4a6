#include <csignal>

#include "mcp/backpressure.hpp"
#include "tests/mcp/upstream/fixture.hpp"

namespace autogate::mcp::upstream_test {

class StdioUpstream : public UpstreamTest {
 protected:
  StdioUpstream() { options.target = server.launch(); }

  void accept_handshake() {
    server.say(reply_to(server.hear(), initialized));
    EXPECT_THAT(server.hear(), HasSubstr("notifications/initialized"));
  }

  void connect() {
    const auto described = stepper.start(service().describe({}));
    accept_handshake();
    stepper.finish(described);
  }

  /// Returns once all that the server has said so far was read.
  void catch_up() {
    server.say(envelope(R"("id":"sync","method":"ping")"));
    EXPECT_EQ(server.hear(), envelope(R"("id":"sync","result":{})"));
    stepper.settle();
  }

  test::ProcessPuppet server{stepper};
};

TEST_F(StdioUpstream, OpensWithTheClientsOwnWords) {
  const auto described = stepper.start(service().describe({}));
  const std::string greeting = server.hear();
  EXPECT_THAT(greeting, HasSubstr(R"({"protocolVersion":"2025-06-18","capabilities":{"roots":{}},)"
                                  R"("clientInfo":{"name":"c"}})"));
  server.say(reply_to(greeting, initialized));
  EXPECT_EQ(std::get<Success>(stepper.finish(described)).result.text(), initialized);
}

TEST_F(StdioUpstream, KeepsOrderBytesAndUnknownThings) {
  const Started first = start("x/first", R"({"n":1.0,"big":123456789012345678901234567890})");
  stepper.settle();
  service().notify({"notifications/x"});
  const Started second = start("x/second");
  accept_handshake();
  const Started third = start("x/third");

  const std::string one = server.hear();
  EXPECT_THAT(one, HasSubstr(R"("params":{"n":1.0,"big":123456789012345678901234567890})"));
  EXPECT_THAT(server.hear(), HasSubstr("notifications/x"));
  const std::string two = server.hear();
  EXPECT_THAT(two, HasSubstr("x/second"));
  EXPECT_THAT(server.hear(), HasSubstr("x/third"));
  server.say(refusal_of(two, 7));
  server.say(reply_to(one, R"({ "n" : 1e400 })"));
  EXPECT_EQ(outcome(first), R"({ "n" : 1e400 })");
  EXPECT_EQ(outcome(second), "no");
  EXPECT_EQ(origin(second), Error::Origin::peer);
}

TEST_F(StdioUpstream, GivesProgressToItsOwnCallerThoughTokensCollide) {
  connect();
  const Request request{"tools/call", {}, object(R"({"progressToken":"same"})")};
  const Started first = start(request);
  const Started second = start(request);
  server.hear();
  const std::string token = id_in(server.hear());
  server.say(
      envelope(R"("method":"notifications/progress","params":{"progressToken":)" + token + "}"));
  catch_up();
  EXPECT_THAT(first.caller->told, IsEmpty());
  EXPECT_THAT(second.caller->told,
              ElementsAre(R"(notifications/progress {"progressToken":"same"})"));
}

TEST_F(StdioUpstream, CancelsUnderItsOwnIdAndDropsALateReply) {
  connect();
  Started cancelled = call();
  const std::string request = server.hear();
  cancelled.stop.request_stop();
  EXPECT_THAT(server.hear(), HasSubstr(R"(cancelled","params":{"requestId":)" + id_in(request)));
  const Started next = call();
  server.say(reply_to(request, R"("late")"));
  server.say(reply_to(server.hear(), R"("own")"));
  EXPECT_EQ(outcome(next), R"("own")");
}

TEST_F(StdioUpstream, RelaysAQuestionItsAnswerAndItsWithdrawal) {
  connect();
  server.say(envelope(R"("id":"a","method":"roots/list")"));
  server.say(envelope(R"("method":"notifications/cancelled","params":{"requestId":"a"})"));
  stepper.until([&] { return standing->withdrawn == 1; });

  const Started asking = call();
  server.hear();
  server.say(envelope(R"("id":"b","method":"elicitation/create")"));
  asking.caller->may_answer.raise();
  EXPECT_EQ(server.hear(), envelope(R"("id":"b","result":{"n":1.0})"));
  EXPECT_THAT(asking.caller->asked, ElementsAre("elicitation/create"));
}

TEST_F(StdioUpstream, NeverGuessesBetweenTheUsersOfASharedServer) {
  options.shared = true;
  connect();
  Started first = call();
  const Started second = call();
  server.hear();
  server.hear();
  server.say(envelope(R"("method":"notifications/message","params":{"data":"private"})"));
  server.say(envelope(R"("id":1,"method":"elicitation/create")"));
  EXPECT_THAT(server.hear(), HasSubstr("cannot tell which client"));
  for (const auto& witness : {first.caller, second.caller, standing}) {
    EXPECT_THAT(witness->asked, IsEmpty());
    EXPECT_THAT(witness->told, IsEmpty());
  }
}

TEST_F(StdioUpstream, BoundsTheQuestionsOfAFloodingServer) {
  options.limits.pending_requests = 2;
  connect();
  for (const std::string id : {"1", "2", "3"}) server.say(envelope(R"("method":"x","id":)" + id));
  EXPECT_THAT(server.hear(), HasSubstr("limit of 2 pending requests"));
  EXPECT_EQ(standing->asked.size(), 2U);
}

TEST_F(StdioUpstream, SkipsJunk) {
  connect();
  const Started started = call();
  const std::string request = server.hear();
  for (const std::string& junk :
       {std::string("Listening..."), std::string("[]"), std::string("\xff{"),
        R"({"level":"info","id":)" + id_in(request) + "}",
        std::string(R"({"level":"error","error":"disk"})")}) {
    server.say(junk);
  }
  server.say(reply_to(request, "{}"));
  EXPECT_EQ(outcome(started), "{}");
}

TEST_F(StdioUpstream, FailsOnlyTheCallWhoseReplyIsUnusable) {
  options.limits = {.message_bytes = 1000, .depth = 10};
  connect();
  const std::array calls = {call(), call(), call(), call(), call()};
  server.say(envelope(R"("result":{"text":")" + std::string(200'000, 'x') + R"("},"id":)" +
                      id_in(server.hear())));
  server.say(reply_to(server.hear(), std::string(20, '[') + std::string(20, ']')));
  server.say(reply_to(server.hear(), R"({"n":NaN})"));
  server.say(envelope(R"("id":)" + id_in(server.hear())));
  server.say(reply_to(server.hear(), "{}"));
  EXPECT_THAT(outcome(calls[0]), HasSubstr("limit is 1000 bytes"));
  EXPECT_THAT(outcome(calls[1]), HasSubstr("limit of 10 levels"));
  EXPECT_THAT(outcome(calls[2]), HasSubstr("invalid JSON"));
  EXPECT_THAT(outcome(calls[3]), HasSubstr("no method, result or error"));
  EXPECT_EQ(outcome(calls[4]), "{}");
  EXPECT_EQ(origin(calls[0]), Error::Origin::outcome_unknown);
}

TEST_F(StdioUpstream, RestartsAndRestoresButNeverResends) {
  connect();
  for (const char* method : {"logging/setLevel", "resources/subscribe"}) {
    const Started wish = start(method, R"({"level":"error","uri":"note://1"})");
    server.say(reply_to(server.hear(), "{}"));
    outcome(wish);
  }
  const Started lost = call();
  server.hear();
  kill(-server.pid(), SIGKILL);
  EXPECT_THAT(outcome(lost), HasSubstr(R"(server "s" was killed by signal 9)"));
  EXPECT_EQ(origin(lost), Error::Origin::outcome_unknown);

  const Started next = start("x/next");
  accept_handshake();
  for (const char* expected : {R"({"level":"error"})", R"({"uri":"note://1"})", "x/next"}) {
    const std::string request = server.hear();
    EXPECT_THAT(request, HasSubstr(expected));
    server.say(reply_to(request, "{}"));
  }
  EXPECT_EQ(outcome(next), "{}");
  EXPECT_THAT(standing->told, ElementsAre("notifications/tools/list_changed {}"));
}

TEST_F(StdioUpstream, NoticesADeathThoughTheOutputStaysOpen) {
  connect();
  const Started lost = call();
  server.hear();
  kill(server.pid(), SIGTERM);
  EXPECT_THAT(outcome(lost), HasSubstr("was killed by signal 15"));
}

TEST_F(StdioUpstream, DeliversALastReplyThoughTheClientIsBehind) {
  const std::string script = R"(read a; echo "$0"; read a; read a; echo junk; echo "$1")";
  const std::string greeting = reply_to(R"({"id":1})", initialized);
  options.target = Launch{"sh", {"-c", script, greeting, reply_to(R"({"id":2})", "{}")}};
  stepper.run(service().describe({}));
  client_keeps_up().reset();
  EXPECT_EQ(outcome(call()), "{}");
  client_keeps_up().raise();
}

TEST_F(StdioUpstream, NamesACommandThatCannotStart) {
  options.target = Launch{"no-such-program"};
  const Started started = call();
  EXPECT_THAT(outcome(started), HasSubstr(R"(server "s" failed: cannot start no-such-program)"));
  EXPECT_EQ(origin(started), Error::Origin::not_sent);
}

TEST_F(StdioUpstream, NamesTheStatusOfAServerThatExitsAtOnce) {
  options.target = Launch{"sh", {"-c", "exit 3"}};
  EXPECT_EQ(outcome(call()), R"(server "s" exited with status 3)");
}

TEST_F(StdioUpstream, GivesUpOnASilentServer) {
  options.start_timeout = std::chrono::milliseconds(20);
  EXPECT_THAT(outcome(call()), HasSubstr("did not answer initialize in time"));
}

TEST_F(StdioUpstream, FailsWhatIsUnderWayOnClosing) {
  connect();
  const Started started = call();
  server.hear();
  stepper.run(service().close());
  EXPECT_THAT(outcome(started), HasSubstr("was shut down"));
  EXPECT_THAT(outcome(call()), HasSubstr("was shut down"));
  EXPECT_NE(kill(server.pid(), 0), 0);
}

TEST_F(StdioUpstream, ShakesHandsWithAServerThatIgnoresTheProbe) {
  client.era = Era::stateless;
  const auto described = stepper.start(service().describe({}));
  EXPECT_THAT(server.hear(), HasSubstr("server/discover"));
  accept_handshake();
  EXPECT_TRUE(std::holds_alternative<Success>(stepper.finish(described)));
}

TEST_F(StdioUpstream, RespawnsAServerThatDiesOfTheProbe) {
  client.era = Era::stateless;
  const auto described = stepper.start(service().describe({}));
  server.hear();
  kill(-server.pid(), SIGKILL);
  accept_handshake();
  EXPECT_TRUE(std::holds_alternative<Success>(stepper.finish(described)));
}

class StatelessUpstream : public StdioUpstream {
 protected:
  void discover(const std::string& capabilities) {
    stepper.start(service().describe({}));
    server.say(refusal_of(server.hear(), error_code::unknown_method));
    server.say(reply_to(server.hear(), R"({"supportedVersions":["2026-07-28"],"capabilities":)" +
                                           capabilities + "}"));
  }

  void tell(const std::string& listen, const std::string& what) {
    server.say(envelope(R"("method":"notifications/)" + what +
                        R"(","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":)" +
                        id_in(listen) + "}}"));
  }
};

TEST_F(StatelessUpstream, TranslatesBothWays) {
  discover("{}");
  EXPECT_EQ(outcome(start("ping")), "{}");
  EXPECT_EQ(outcome(start("logging/setLevel", R"({"level":"info"})")), "{}");
  const Started started = call();
  const std::string request = server.hear();
  EXPECT_THAT(request, HasSubstr(R"(/protocolVersion":"2026-07-28")"));
  EXPECT_THAT(request, HasSubstr(R"(/clientCapabilities":{"roots":{}})"));
  EXPECT_THAT(request, HasSubstr(R"(/logLevel":"info")"));
  server.say(reply_to(request,
                      R"({"resultType":"complete","n":1.0,"ttlMs":0,"cacheScope":"private",)"
                      R"("_meta":{"io.modelcontextprotocol/serverInfo":{},"own":1}})"));
  EXPECT_EQ(outcome(started), R"({"n":1.0,"_meta":{"own":1}})");

  const Started odd = call();
  server.say(reply_to(server.hear(), R"({"resultType":"novel"})"));
  EXPECT_THAT(outcome(odd), HasSubstr("invalid result of type novel"));
}

TEST_F(StatelessUpstream, CarriesARoundOfInput) {
  discover("{}");
  const Started started = call();
  server.say(reply_to(server.hear(), R"({"resultType":"input_required","requestState":"v1",)"
                                     R"("inputRequests":{"who":{"method":"roots/list"}}})"));
  const auto required = std::get<InputRequired>(stepper.finish(started.reply));
  EXPECT_NE(required.questions.find("who"), nullptr);
  start({.method = "tools/call",
         .input_responses = object(R"({"who":{}})"),
         .state = required.state});
  EXPECT_THAT(server.hear(), HasSubstr(R"("inputResponses":{"who":{}},"requestState":"v1")"));
}

TEST_F(StatelessUpstream, ListensForChangesAndAgainAfterAGap) {
  discover(R"({"tools":{"listChanged":true}})");
  const std::string listen = server.hear();
  EXPECT_THAT(listen, HasSubstr(R"("notifications":{"toolsListChanged":true})"));
  tell(listen, "subscriptions/acknowledged");
  tell(listen, "tools/list_changed");
  server.say(reply_to(listen, "{}"));
  tell(server.hear(), "subscriptions/acknowledged");
  catch_up();
  EXPECT_THAT(standing->told, ElementsAre("notifications/tools/list_changed {}",
                                          "notifications/tools/list_changed {}"));
}

TEST_F(StatelessUpstream, TurnsSubscriptionsIntoListening) {
  discover("{}");
  const Started subscribing = start("resources/subscribe", R"({"uri":"note://1"})");
  const std::string listen = server.hear();
  EXPECT_THAT(listen, HasSubstr(R"("resourceSubscriptions":["note://1"])"));
  tell(listen, "subscriptions/acknowledged");
  EXPECT_EQ(outcome(subscribing), "{}");
  EXPECT_EQ(outcome(start("resources/unsubscribe", R"({"uri":"note://1"})")), "{}");
  EXPECT_THAT(server.hear(), HasSubstr(R"("requestId":)" + id_in(listen)));
}

}  // namespace autogate::mcp::upstream_test
