#pragma once

#include <chrono>

#include "gateway/clients/hook/reply.hpp"
#include "gateway/store/records.hpp"

namespace autogate::clients {

struct HookOptions {
  std::string client;
  std::string config_file;
  bool builtin_tools = false;
};

/// Answers the event on stdin. Whatever goes wrong with a tool call ends in a block.
[[nodiscard]] HookReply run_hook(const HookOptions& options);

/// When the client last sent that event, if ever.
mcp::Task<std::optional<std::chrono::system_clock::time_point>> last_fired(
    std::shared_ptr<store::Records> records, std::string client, std::string event);

}  // namespace autogate::clients
