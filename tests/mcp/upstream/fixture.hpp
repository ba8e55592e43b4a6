#pragma once

#include <gmock/gmock.h>

#include "mcp/upstream/upstream.hpp"
#include "tests/mcp/puppets.hpp"

namespace autogate::mcp::upstream_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

inline Object object(const std::string& text) { return Object(*Json::parse(text)); }

inline std::string id_in(const std::string& message) {
  return std::string(object(message).find("id")->text());
}

inline std::string envelope(const std::string& members) {
  return R"({"jsonrpc":"2.0",)" + members + "}";
}

inline std::string reply_to(const std::string& request, const std::string& result) {
  return envelope(R"("id":)" + id_in(request) + R"(,"result":)" + result);
}

inline std::string refusal_of(const std::string& request, int code) {
  return envelope(R"("id":)" + id_in(request) + R"(,"error":{"message":"no","code":)" +
                  std::to_string(code) + "}");
}

inline const std::string initialized =
    R"({"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s"}})";
inline const std::string discovered = R"({"supportedVersions":["2026-07-28"],"capabilities":{}})";

/// Notes what it is told and asked. It answers `{"n":1.0}` once `may_answer` is raised.
class Witness : public Caller {
 public:
  void notify(Notification notification) override {
    told.push_back(notification.method + " " + std::string(notification.params.to_json().text()));
  }

  Task<Reply> ask(Request request, std::stop_token stop) override {
    asked.push_back(request.method);
    const Wake wake = co_await may_answer.wait(stop);
    if (wake == Wake::stopped) ++withdrawn;
    co_return Success{Json::trusted(R"({"n":1.0})")};
  }

  std::vector<std::string> told;
  std::vector<std::string> asked;
  int withdrawn = 0;
  Signal may_answer;
};

class UpstreamTest : public testing::Test {
 protected:
  struct Started {
    test::Pending<Reply> reply;
    std::shared_ptr<Witness> caller = std::make_shared<Witness>();
    std::stop_source stop;
  };

  void TearDown() override {
    if (made_) stepper.run(made_->close());
    stepper.settle();
  }

  Service& service() {
    if (!made_) {
      made_ = make_upstream(stepper.executor(), std::make_shared<http::Client>(stepper.executor()),
                            options, client, standing);
    }
    return *made_;
  }

  Started start(Request request) {
    Started started;
    started.reply = stepper.start(
        service().handle(std::move(request), started.caller, started.stop.get_token()));
    return started;
  }
  Started start(const std::string& method, const std::string& params = "{}") {
    return start({method, object(params)});
  }
  Started call() { return start("tools/call", R"({"name":"t"})"); }

  /// The text of the result, or the message of the error.
  std::string outcome(const Started& started) {
    stepper.until([&] { return started.reply->has_value(); });
    if (const auto* error = std::get_if<Error>(&**started.reply)) return error->message;
    return std::string(std::get<Success>(**started.reply).result.text());
  }
  static Error::Origin origin(const Started& started) {
    return std::get<Error>(**started.reply).origin;
  }

  test::Stepper stepper;
  UpstreamOptions options{.name = "s"};
  ClientProfile client{.version = "2025-06-18",
                       .info = Json::trusted(R"({"name":"c"})"),
                       .capabilities = Json::trusted(R"({"roots":{}})")};
  std::shared_ptr<Witness> standing = std::make_shared<Witness>();

 private:
  std::shared_ptr<Service> made_;
};

}  // namespace autogate::mcp::upstream_test
