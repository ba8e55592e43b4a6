#include "gateway/clients/ties.hpp"

#include <filesystem>
#include <map>

#include "gateway/clients/noticeboard.hpp"
#include "gateway/clients/user_words.hpp"

namespace autogate::clients {
namespace {

class HookTies : public routing::Ties {
 public:
  HookTies(std::shared_ptr<store::Store> store, config::Overrides options)
      : store_(std::move(store)),
        options_(std::move(options)),
        board_(store_->records, client_process()) {
    if (options_.start_directory.empty())
      options_.start_directory = std::filesystem::current_path();
    if (!options_.config_file.empty())
      options_.config_file = std::filesystem::absolute(options_.config_file);
  }

  Task<routing::Tie> tie(const mcp::ClientProfile& /*client*/, const mcp::Object& meta,
                         const policy::Call& call) override {
    routing::Tie tie;
    // Codex's id also holds in sub-agents, and where one daemon serves many terminals.
    tie.conversation = meta.string_at("sessionId");
    if (!tie.conversation) tie.conversation = meta.string_at("vscode.conversationId");
    if (tie.conversation) {
      co_await renew_announcements();
      co_return tie;
    }

    if (!board_.still_unhooked()) tie.conversation = co_await board_.latest_conversation();
    if (tie.conversation) {
      co_await renew_announcements();
      const std::optional<ExpectedCall> expected = co_await board_.claim(call);
      if (expected) tie = tie_from(*expected, call);
    } else if (auto call_id = meta.string_at("claudecode/toolUseId")) {
      tie.conversation = co_await board_.claim_by_id(call, std::move(*call_id));
    }
    if (tie.conversation) {
      UserWords words(store_, *tie.conversation);
      co_await words.settle();
    }
    co_return tie;
  }

  Task<> announce(const mcp::ClientProfile& /*client*/, std::string server,
                  std::vector<routing::OfferedTool> tools) override {
    GatedServer& gated = servers_[server];
    gated = {std::move(server), options_, std::move(tools), mcp::platform::own_process()};
    return board_.announce(gated);
  }

 private:
  static routing::Tie tie_from(const ExpectedCall& expected, const policy::Call& call) {
    routing::Tie tie{.conversation = expected.conversation};
    if (expected.fingerprint.empty() || expected.fingerprint != policy::fingerprint(call))
      return tie;
    if (!expected.approval.empty()) tie.approval = expected.approval;
    if (!expected.cleared_as.empty()) tie.cleared_as = expected.cleared_as;
    return tie;
  }

  Task<> renew_announcements() {
    if (mcp::Clock::now() < announced_ + std::chrono::hours(1)) co_return;
    announced_ = mcp::Clock::now();
    for (const auto& [name, server] : servers_) co_await board_.announce(server);
  }

  std::shared_ptr<store::Store> store_;
  config::Overrides options_;
  Noticeboard board_;
  std::map<std::string, GatedServer> servers_;
  mcp::Deadline announced_ = mcp::Clock::now();
};

}  // namespace

std::shared_ptr<routing::Ties> make_ties(std::shared_ptr<store::Store> store,
                                         config::Overrides options) {
  return std::make_shared<HookTies>(std::move(store), std::move(options));
}

}  // namespace autogate::clients
