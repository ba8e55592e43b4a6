#include "tests/mcp/upstream/fixture.hpp"

namespace autogate::mcp::upstream_test {

class HttpUpstream : public UpstreamTest {
 protected:
  using Visit = test::HttpPuppet::Visit;

  HttpUpstream() {
    options.target = Remote{.url = server.url("/mcp"), .headers = {{"X-Key", "k"}}};
  }

  void TearDown() override {
    server.stop_listening();
    const auto closed = stepper.start(test::Stepper::then_true(service().close()));
    stepper.until([&] {
      if (const auto goodbye = server.poll()) goodbye->answer(200);
      return closed->has_value();
    });
    UpstreamTest::TearDown();
  }

  static void answer(const Visit& visit, const std::string& result) {
    visit.answer(200, reply_to(visit.body, result));
  }
  static std::string event(const std::string& message) { return "data: " + message + "\r\n\r\n"; }

  /// Returns the request for the standing stream.
  Visit accept_handshake(const std::string& session) {
    const Visit greeting = server.next();
    EXPECT_THAT(greeting.head, Not(HasSubstr("Mcp-Session-Id")));
    greeting.answer(200, reply_to(greeting.body, initialized),
                    "Mcp-Session-Id: " + session + "\r\n");
    server.next().answer(202);
    return server.next();
  }

  void connect() {
    const auto described = stepper.start(service().describe({}));
    accept_handshake("one").answer(405);
    stepper.finish(described);
  }

  void connect_statelessly() {
    client.era = Era::stateless;
    const auto described = stepper.start(service().describe({}));
    answer(server.next(), discovered);
    stepper.finish(described);
  }

  test::HttpPuppet server{stepper};
};

TEST_F(HttpUpstream, CarriesTheSessionAndEndsIt) {
  connect();
  const Started started = start({.method = "x", .passed_headers = {{"traceparent", "00-a"}}});
  const Visit visit = server.next();
  for (const char* header : {"Mcp-Session-Id: one", "MCP-Protocol-Version: 2025-06-18", "X-Key: k",
                             "traceparent: 00-a"}) {
    EXPECT_THAT(visit.head, HasSubstr(header));
  }
  answer(visit, "{\n\"n\":1.0}");
  EXPECT_EQ(outcome(started), R"({ "n":1.0})");
  stepper.start(test::Stepper::then_true(service().close()));
  const Visit goodbye = server.next();
  EXPECT_THAT(goodbye.head, testing::StartsWith("DELETE /mcp "));
  goodbye.answer(200);
}

TEST_F(HttpUpstream, RelaysAQuestionToItsOwnCallWhileTheStreamIsOpen) {
  options.shared = true;
  connect();
  const Started other = call();
  server.next();
  const Started asking = call();
  asking.caller->may_answer.raise();
  const Visit stream = server.next();
  stream.begin_stream();
  stream.write(event(envelope(R"("id":0,"method":"elicitation/create")")));
  const Visit response = server.next();
  EXPECT_EQ(response.body, envelope(R"("id":0,"result":{"n":1.0})"));
  response.answer(202);
  stream.write(event(reply_to(stream.body, "{}")));
  EXPECT_EQ(outcome(asking), "{}");
  EXPECT_THAT(other.caller->asked, IsEmpty());
}

TEST_F(HttpUpstream, ShakesHandsAgainWhenTheSessionIsGone) {
  connect();
  const std::array calls = {call(), call()};
  const std::array visits = {server.next(), server.next()};
  visits[0].answer(404);
  visits[1].answer(400, envelope(R"("error":{"code":-32000,"message":"No valid session ID"})"));
  accept_handshake("two").answer(405);
  for (int resent = 0; resent < 2; ++resent) {
    const Visit visit = server.next();
    EXPECT_THAT(visit.head, HasSubstr("Mcp-Session-Id: two"));
    answer(visit, "{}");
  }
  for (const Started& started : calls) EXPECT_EQ(outcome(started), "{}");
}

TEST_F(HttpUpstream, NeverResendsWhatMayHaveRun) {
  connect();
  const std::vector<std::function<void(const Visit&)>> mishaps = {
      [](const Visit& visit) { visit.hang_up(); },
      [](const Visit& visit) { visit.answer(502, "<html>"); },
      [](const Visit& visit) { visit.answer(200, "<html>"); },
      [](const Visit& visit) { visit.answer(202); },
      [](const Visit& visit) {
        visit.begin_stream();
        visit.hang_up();
      }};
  for (const auto& mishap : mishaps) {
    const Started started = call();
    mishap(server.next());
    EXPECT_THAT(outcome(started), HasSubstr("not sent again"));
    EXPECT_EQ(origin(started), Error::Origin::outcome_unknown);
    EXPECT_FALSE(server.poll());
  }
}

TEST_F(HttpUpstream, KnowsWhatCannotHaveRun) {
  connect();
  const Started refused = call();
  server.next().answer(429);
  EXPECT_EQ(outcome(refused), R"(server "s" answered HTTP 429)");
  EXPECT_EQ(origin(refused), Error::Origin::not_sent);

  const Started unknown = call();
  server.next().answer(401);
  EXPECT_THAT(outcome(unknown), HasSubstr("run `autogate login s`"));
  EXPECT_EQ(origin(unknown), Error::Origin::not_sent);
}

TEST_F(HttpUpstream, ResumesADroppedStream) {
  connect();
  const Started started = call();
  const Visit first = server.next();
  first.begin_stream();
  first.write("id: e1\nretry: 1\ndata:\n\ndata: {\"cut");
  first.hang_up();
  const Visit second = server.next();
  EXPECT_THAT(second.head, testing::StartsWith("GET "));
  EXPECT_THAT(second.head, HasSubstr("Last-Event-ID: e1"));
  second.begin_stream();
  second.write(event(reply_to(first.body, "{}")));
  EXPECT_EQ(outcome(started), "{}");
}

TEST_F(HttpUpstream, HearsTheStandingStreamAndOpensItAgain) {
  stepper.start(service().describe({}));
  accept_handshake("one").answer(503);
  const Visit stream = server.next();
  stream.begin_stream();
  stream.write(event(envelope(R"("method":"notifications/tools/list_changed")")));
  stream.hang_up();
  server.next().answer(404);
  accept_handshake("two").answer(405);
  stepper.until([&] { return standing->told.size() == 2; });
}

TEST_F(HttpUpstream, CancelsByNoticeInASession) {
  connect();
  Started started = call();
  const Visit visit = server.next();
  started.stop.request_stop();
  const Visit notice = server.next();
  EXPECT_THAT(notice.body, HasSubstr(R"("requestId":)" + id_in(visit.body)));
  notice.answer(202);
}

TEST_F(HttpUpstream, CancelsByClosingWhenStateless) {
  connect_statelessly();
  Started started = call();
  const Visit visit = server.next();
  started.stop.request_stop();
  stepper.until([&] { return visit.was_closed(); });
  outcome(started);
  EXPECT_FALSE(server.poll());
}

TEST_F(HttpUpstream, FailsAReplyBeyondTheLimit) {
  options.limits.message_bytes = 500;
  connect();
  const Started whole = call();
  answer(server.next(), '"' + std::string(500, 'x') + '"');
  EXPECT_THAT(outcome(whole), HasSubstr("limit of 500 bytes"));
  const Started streamed = call();
  const Visit visit = server.next();
  visit.begin_stream();
  visit.write(event(reply_to(visit.body, '"' + std::string(500, 'x') + '"')));
  EXPECT_THAT(outcome(streamed), HasSubstr("limit is 500 bytes"));
}

TEST_F(HttpUpstream, FollowsARedirectOnlyWithinItsOrigin) {
  connect_statelessly();
  test::HttpPuppet elsewhere(stepper);
  const Started started = call();
  server.next().answer(307, "", "Location: /mcp/\r\n");
  const Visit moved = server.next();
  EXPECT_THAT(moved.head, testing::StartsWith("POST /mcp/ "));
  moved.answer(307, "", "Location: " + elsewhere.url("/") + "\r\n");
  EXPECT_THAT(outcome(started), HasSubstr("redirect that is not followed"));
  EXPECT_FALSE(elsewhere.poll());
}

TEST_F(HttpUpstream, LearnsWhichArgumentsToMirror) {
  connect_statelessly();
  const Started started = start("tools/call", R"({"name":"t","arguments":{"region":"eu"}})");
  const Visit refused = server.next();
  refused.answer(400, refusal_of(refused.body, error_code::header_mismatch));
  answer(server.next(), R"({"tools":[{"name":"t","inputSchema":{"properties":)"
                        R"({"region":{"type":"string","x-mcp-header":"Region"}}}}]})");
  const Visit accepted = server.next();
  EXPECT_THAT(accepted.head,
              HasSubstr("Mcp-Method: tools/call\r\nMcp-Name: t\r\nMcp-Param-Region: eu"));
  answer(accepted, "{}");
  EXPECT_EQ(outcome(started), "{}");

  const Started listing = start("tools/list");
  answer(server.next(),
         R"({"tools":[{"name":"bad","inputSchema":{"x-mcp-header":""}},{"name":"ok"}]})");
  EXPECT_EQ(outcome(listing), R"({"tools":[{"name":"ok"}]})");
}

class SseUpstream : public HttpUpstream {
 protected:
  Visit fall_back(const std::string& endpoint) {
    server.next().answer(405);
    server.next().answer(405);
    Visit stream = server.next();
    stream.begin_stream();
    stream.write("event: endpoint\ndata: " + endpoint + "\n\n");
    return stream;
  }
};

TEST_F(SseUpstream, IsDetectedAndLostWithItsStream) {
  const Started started = call();
  const Visit stream = fall_back("/messages?sid=1");
  const Visit greeting = server.next();
  EXPECT_THAT(greeting.head, testing::StartsWith("POST /messages?sid=1 "));
  greeting.answer(202);
  stream.write(event(reply_to(greeting.body, initialized)));
  server.next().answer(202);
  server.next().answer(202);
  stream.hang_up();
  EXPECT_THAT(outcome(started), HasSubstr("closed its event stream"));
  EXPECT_EQ(origin(started), Error::Origin::outcome_unknown);
}

TEST_F(SseUpstream, RefusesAnEndpointOnAnotherOrigin) {
  test::HttpPuppet elsewhere(stepper);
  const Started started = call();
  fall_back(elsewhere.url("/messages"));
  EXPECT_THAT(outcome(started), HasSubstr("outside its own origin"));
  EXPECT_FALSE(elsewhere.poll());
}

}  // namespace autogate::mcp::upstream_test
