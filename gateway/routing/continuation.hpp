#pragma once

#include "mcp/service.hpp"

namespace autogate::routing {

/// Where a request stood when it was sent back for answers. It travels as the round's state, which
/// the client edge seals.
struct Continuation {
  std::optional<std::string> server;
  std::optional<std::string> conversation;  ///< If the client's hooks named one.
  std::optional<std::string> approval;      ///< The gateway's own question is open.
  std::optional<std::string> call;          ///< It was cleared to run, under this audit id.
  std::optional<std::string> rewritten;     ///< The arguments that were cleared, if a hook's.
  std::optional<std::string> server_state;  ///< To be given back to the server as it came.

  /// Empty for a first request.
  [[nodiscard]] static Continuation of(const mcp::Request& request);
  [[nodiscard]] std::string state() const;

  /// If `reply` is a round of the server's own questions, makes the retry come back to this.
  void wrap(mcp::Reply& reply);
};

}  // namespace autogate::routing
