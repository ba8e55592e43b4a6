#include "mcp/downstream/request_state.hpp"

#include <map>

#include <gtest/gtest.h>

#include "tests/support/await.hpp"

namespace autogate::mcp::downstream {
namespace {

/// Keeps records beyond their lifetime, so that only the seal can tell an expired state.
class UnexpiringState final : public SharedState {
 public:
  Task<std::string> sealing_key() override { co_return std::string(32, 'k'); }
  Task<> put(std::string key, std::string value, std::chrono::seconds) override {
    records_[key] = std::move(value);
    co_return;
  }
  Task<std::optional<std::string>> get(std::string) override { co_return std::nullopt; }
  Task<std::optional<std::string>> take(std::string key) override {
    std::optional<std::string> value;
    if (const auto record = records_.extract(key)) value = record.mapped();
    co_return value;
  }
  [[nodiscard]] bool has_replicas() const override { return false; }
  Task<> broadcast(std::string) override { co_return; }
  void listen(std::function<void(std::string)>) override {}

 private:
  std::map<std::string, std::string> records_;
};

class RequestState : public testing::Test {
 protected:
  static Request call(const char* params, const char* method = "tools/call") {
    return {.method = method, .params = Object(*Json::parse(params))};
  }

  static std::string redeem(const RequestStates& by, const Request& request, std::string state) {
    const auto outcome = test::await(by.redeem(request, std::move(state)));
    const auto* failure = std::get_if<Failure>(&outcome);
    return failure != nullptr ? failure->message : std::get<std::string>(outcome);
  }

  std::shared_ptr<SharedState> shared = std::make_shared<UnexpiringState>();
  RequestStates ada{shared, {.principal = "ada"}};
  Request drop = call(R"({"name":"drop","arguments":{"a":1,"b":[{"c":2,"d":3}]}})");
  std::string state = test::await(ada.issue(drop, "content"));
  std::string foreign = "it was not issued for this request";
};

TEST_F(RequestState, IsGoodOnceEvenWithTheKeysInAnotherOrder) {
  const Request again = call(R"({"arguments":{"b":[{"d":3, "c":2}],"a":1},"name":"drop"})");
  EXPECT_EQ(redeem(ada, again, state), "content");
  EXPECT_EQ(redeem(ada, drop, state), "it has been used");
}

TEST_F(RequestState, IsNeitherGoodNorSpentForAnotherCallOrHolder) {
  Request prompt = drop;
  prompt.method = "prompts/get";
  EXPECT_EQ(redeem(ada, prompt, state), foreign);
  EXPECT_EQ(redeem(ada, call(R"({"name":"drop","arguments":{"a":1,"b":[{"c":3,"d":2}]}})"), state),
            foreign);
  EXPECT_EQ(redeem({shared, {.principal = "bo"}}, drop, state), foreign);
  EXPECT_EQ(redeem({shared, {.principal = "ada", .endpoint = "db"}}, drop, state), foreign);
  EXPECT_EQ(redeem(ada, drop, state), "content");
}

TEST_F(RequestState, IsRefusedWithAnyCharacterChangedOrCutOff) {
  for (std::size_t at = 0; at < state.size(); ++at) {
    std::string altered = state;
    altered[at] = altered[at] == '9' ? '8' : '9';
    ASSERT_EQ(redeem(ada, drop, altered), foreign) << altered;
    ASSERT_EQ(redeem(ada, drop, state.substr(0, at)), foreign) << at;
  }
}

TEST_F(RequestState, Expires) {
  const RequestStates hasty(shared, {.principal = "ada"}, std::chrono::seconds(0));
  EXPECT_EQ(redeem(ada, drop, test::await(hasty.issue(drop, "content"))), "it has expired");
}

}  // namespace
}  // namespace autogate::mcp::downstream
