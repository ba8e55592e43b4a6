#include "gateway/routing/hub.hpp"
#include "mcp/crypto.hpp"

namespace autogate::routing {
namespace {

class StoredState : public mcp::SharedState {
 public:
  explicit StoredState(std::shared_ptr<store::Records> records) : records_(std::move(records)) {}

  mcp::Task<std::string> sealing_key() override {
    // Read each time: after a store has lost its data, replicas must not keep different keys.
    for (;;) {
      if (const auto kept = co_await records_->get("sealing-key")) {
        co_return mcp::from_base64(*kept).value();
      }
      co_await records_->replace("sealing-key", std::nullopt, mcp::to_base64(mcp::random_bytes(32)),
                                 std::nullopt);
    }
  }

  mcp::Task<> put(std::string key, std::string value, std::chrono::seconds lifetime) override {
    return records_->put("edge/" + key, std::move(value), lifetime);
  }
  mcp::Task<std::optional<std::string>> get(std::string key) override {
    return records_->get("edge/" + key);
  }
  mcp::Task<std::optional<std::string>> take(std::string key) override {
    return records_->take("edge/" + key);
  }

  [[nodiscard]] bool has_replicas() const override { return records_->has_replicas(); }
  mcp::Task<> broadcast(std::string message) override {
    return records_->broadcast(std::string(mark) + message);
  }
  void listen(std::function<void(std::string)> listener) override {
    records_->listen([listener = std::move(listener)](const std::string& message) {
      if (message.starts_with(mark)) listener(message.substr(mark.size()));
    });
  }

 private:
  /// Tells the edge's broadcasts from the store's own.
  static constexpr std::string_view mark = "edge ";

  std::shared_ptr<store::Records> records_;
};

}  // namespace

std::shared_ptr<mcp::SharedState> shared_state(std::shared_ptr<store::Store> store) {
  return std::make_shared<StoredState>(store->records);
}

}  // namespace autogate::routing
