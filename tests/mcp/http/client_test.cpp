#include "mcp/http/client.hpp"

#include <gmock/gmock.h>

#include "tests/mcp/puppets.hpp"

namespace autogate::mcp::http::client_test {

using testing::HasSubstr;

class HttpClient : public testing::Test {
 protected:
  test::Pending<Result<Response>> get(FetchOptions options = {}) {
    return stepper.start(client.fetch({.target = server.url("/")}, std::move(options)));
  }

  /// The body, or the failure.
  std::string outcome_of(std::string_view raw, FetchOptions options = {}) {
    const auto pending = get(std::move(options));
    const auto visit = server.next();
    visit.write(raw);
    visit.hang_up();
    const Result<Response> response = stepper.finish(pending);
    return response ? response->body : response.error().message;
  }

  int keep_a_connection() {
    const auto pending = get();
    const auto visit = server.next();
    visit.answer(200, "", "Keep-Alive: timeout=100\r\n");
    EXPECT_TRUE(stepper.finish(pending));
    return visit.socket;
  }

  test::Stepper stepper;
  test::HttpPuppet server{stepper};
  Client client{stepper.executor()};
};

TEST_F(HttpClient, ReadsEveryKindOfBody) {
  EXPECT_EQ(
      outcome_of(
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n"),
      "ab");
  EXPECT_EQ(outcome_of("HTTP/1.0 200 OK\r\n\r\nto the end"), "to the end");
  EXPECT_EQ(outcome_of("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"),
            "ok");
  EXPECT_EQ(outcome_of("HTTP/1.1 204 None\r\nX: " + std::string(20'000, 'x') + "\r\n\r\n"), "");
}

TEST_F(HttpClient, NamesWhatIsWrongWithAResponse) {
  EXPECT_THAT(outcome_of("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut"), HasSubstr("partial"));
  EXPECT_THAT(outcome_of("SSH-2.0-server\r\n\r\n"), HasSubstr("bad version"));
  EXPECT_THAT(outcome_of(""), HasSubstr("closed the connection"));
  EXPECT_THAT(outcome_of("HTTP/1.0 200 OK\r\n\r\n12345", {.body_limit = 4}),
              HasSubstr("limit of 4 bytes"));
}

TEST_F(HttpClient, KeepsItsConnection) { EXPECT_EQ(keep_a_connection(), keep_a_connection()); }

TEST_F(HttpClient, RepeatsOnAStaleConnectionOnlyIfAllowed) {
  keep_a_connection();
  const auto repeatable = get();
  server.next().hang_up();
  server.next().answer(200, "again", "Keep-Alive: timeout=100\r\n");
  EXPECT_EQ(stepper.finish(repeatable)->body, "again");

  EXPECT_THAT(outcome_of("", {.repeatable = false}), HasSubstr("closed the connection"));
  EXPECT_FALSE(server.poll());
}

TEST_F(HttpClient, GivesUpAtTheDeadlineOrTheStop) {
  std::stop_source stop;
  const auto cancelled = get({.stop = stop.get_token()});
  const auto visit = server.next();
  stop.request_stop();
  EXPECT_THAT(stepper.finish(cancelled).error().message, HasSubstr("was cancelled"));
  stepper.until([&] { return visit.was_closed(); });

  const auto late = get({.deadline = Clock::now() + std::chrono::milliseconds(10)});
  EXPECT_THAT(stepper.finish(late).error().message, HasSubstr("timed out"));
}

TEST_F(HttpClient, KeepsHeaderValuesAsText) {
  const Request request{.target = server.url("/"), .headers = {{"X-Key", "a\r\nInjected: 1"}}};
  EXPECT_THAT(stepper.run(client.fetch(request, {})).error().message, HasSubstr("header X-Key"));
  EXPECT_FALSE(server.poll());
}

TEST_F(HttpClient, SendsCredentialsButNeverShowsThem) {
  const Request request{.target = "http://me:pw@" + server.authority() + "/path?key=k"};
  const auto pending = stepper.start(client.fetch(request, {}));
  const auto visit = server.next();
  EXPECT_THAT(visit.head, HasSubstr("Authorization: Basic bWU6cHc=\r\n"));
  visit.hang_up();
  EXPECT_EQ(stepper.finish(pending).error().message, server.url(" closed the connection"));
}

}  // namespace autogate::mcp::http::client_test
