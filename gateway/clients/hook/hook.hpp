#pragma once

#include "gateway/clients/hook/reply.hpp"

namespace autogate::clients {

struct HookOptions {
  std::string client;
  std::string config_file;
  bool builtin_tools = false;
};

/// Answers the event on stdin. Whatever goes wrong with a tool call ends in a block.
[[nodiscard]] HookReply run_hook(const HookOptions& options);

}  // namespace autogate::clients
