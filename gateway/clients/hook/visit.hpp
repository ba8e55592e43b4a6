#pragma once

#include "gateway/clients/hook/hook.hpp"
#include "gateway/clients/hook/tools.hpp"
#include "gateway/clients/hook/traces.hpp"
#include "gateway/clients/user_words.hpp"

namespace autogate::clients {

/// One run of the hook, and what it works with.
struct Visit {
  const HookOptions& options;
  const Client& client;
  const HookEvent& event;
  mcp::platform::ProcessInfo process;  ///< The client's.
  std::shared_ptr<const config::Settings> settings;
  std::shared_ptr<store::Store> store;
  Noticeboard board;
  Traces traces;
  std::string conversation;
};

/// `visit` outlives these tasks.
Task<Stance> on_tool_call(Visit& visit);
Task<> on_tool_ran(Visit& visit);

}  // namespace autogate::clients
