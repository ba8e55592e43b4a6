#pragma once

#include "gateway/routing/merging.hpp"

namespace autogate::routing {

/// One client's gated view of its servers.
class Router : public mcp::Service {
 public:
  explicit Router(std::shared_ptr<const Scope> scope);

  mcp::Task<mcp::Reply> describe(std::stop_token stop) override;
  mcp::Task<mcp::Reply> handle(mcp::Request request, std::shared_ptr<mcp::Caller> caller,
                               std::stop_token stop) override;
  void notify(mcp::Notification notification) override;
  mcp::Task<> close() override;

  /// Takes up the settings now in force. Links whose settings are the same stay open.
  void follow_settings();

 private:
  [[nodiscard]] std::shared_ptr<Backend> backend_for(const config::Server& server) const;
  [[nodiscard]] Passage passage(mcp::Request request, std::shared_ptr<mcp::Caller> caller,
                                std::stop_token stop);

  std::shared_ptr<const Scope> scope_;
  std::shared_ptr<const config::Settings> settings_;
  std::shared_ptr<const Backends> backends_ = std::make_shared<Backends>();
  bool closed_ = false;
};

}  // namespace autogate::routing
