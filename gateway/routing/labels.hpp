#pragma once

#include "mcp/service.hpp"

// A server's questions carry its name, so that none can pose as the gateway's or another server's.
namespace autogate::routing {

void label_questions(mcp::InputRequired& round, const std::string& server);

class LabellingCaller : public mcp::Caller {
 public:
  LabellingCaller(std::shared_ptr<mcp::Caller> caller, std::string server)
      : caller_(std::move(caller)), server_(std::move(server)) {}

  void notify(mcp::Notification notification) override { caller_->notify(std::move(notification)); }
  mcp::Task<mcp::Reply> ask(mcp::Request request, std::stop_token stop) override;

 private:
  std::shared_ptr<mcp::Caller> caller_;
  std::string server_;
};

}  // namespace autogate::routing
