#pragma once

#include "gateway/clients/client.hpp"
#include "mcp/json.hpp"

namespace autogate::clients {

/// A hook's payload, in the same terms for every client.
struct HookEvent {
  enum class Type {
    session_start,
    prompt,
    tool_call,
    tool_ran,
    other,       ///< An event that autogate has no use for.
    unreadable,  ///< Of an unknown shape, and perhaps a tool call.
  };

  Type type = Type::unreadable;
  std::string name;  ///< The client's.
  std::string session;
  /// The session that the person speaks in, if the client has said. Only OpenCode's can differ.
  std::optional<std::string> root_session;
  bool in_sub_agent = false;
  bool in_plan_mode = false;
  std::string directory;
  std::string transcript;

  std::string prompt;  ///< Without what is known not to be the person's; often empty then.
  std::string prompt_id;

  std::string tool;          ///< As the client spells it.
  std::string server;        ///< Of an MCP tool, if the client says.
  bool is_own_tool = false;  ///< The client has said that it is of no server.
  mcp::Json input;
  std::string call_id;
};

[[nodiscard]] HookEvent read_event(const HookForm& form, std::string payload);

}  // namespace autogate::clients
