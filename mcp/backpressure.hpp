#pragma once

#include "mcp/async.hpp"

namespace autogate::mcp {

/// Raised, unless a client that has this thread to itself is far behind with reading. Whoever reads
/// from a server waits for it, so that the server is held back as it would be without the gateway.
[[nodiscard]] inline Signal& client_keeps_up() {
  struct RaisedSignal : Signal {
    RaisedSignal() { raise(); }
  };
  thread_local RaisedSignal signal;
  return signal;
}

}  // namespace autogate::mcp
