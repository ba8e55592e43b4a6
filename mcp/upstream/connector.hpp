#pragma once

#include <memory>

#include "mcp/upstream/peer.hpp"

namespace autogate::mcp::upstream {

/// Finds the transport and the era that a server speaks, and remembers the era for next time.
class Connector {
 public:
  explicit Connector(std::shared_ptr<Context> context);

  /// An Error names the server and the cause.
  Task<Greeting> connect();

 private:
  enum class Transport { stdio, streamable, sse };
  struct Attempt;

  [[nodiscard]] Transport first_transport() const;
  [[nodiscard]] bool may_fall_back_to_sse(const Attempt& attempt) const;
  [[nodiscard]] std::shared_ptr<Link> make_link(Transport transport) const;
  Task<Greeting> greet(Attempt& attempt, Era era, Deadline deadline);
  Task<Greeting> find_era(Attempt& attempt);

  std::shared_ptr<Context> context_;
  std::shared_ptr<RemoteServer> remote_;
  Era likely_era_;
};

}  // namespace autogate::mcp::upstream
