#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mcp/service.hpp"
#include "policy/call.hpp"

namespace autogate::routing {

/// A tool that a server offers now.
struct OfferedTool {
  std::string listed_name;  ///< As the client sees it.
  mcp::Json listing;        ///< The server's own definition.
  std::string definition;   ///< A digest of it.
  std::shared_ptr<const policy::Tool> tool;
};

/// What the client's hooks know of a call that has reached the gateway.
struct Tie {
  std::optional<std::string> conversation;
  /// The hook had this approval put to the person, so the call's arrival is their yes.
  std::optional<std::string> approval;
  /// The hook has judged and audited this very call, under this id, and it may run.
  std::optional<std::string> cleared_as;
};

/// Joins a gateway on stdio to the hooks of the client that started it.
class Ties {
 public:
  virtual ~Ties() = default;

  /// May throw store::Unavailable.
  virtual mcp::Task<Tie> tie(const mcp::ClientProfile& client, const mcp::Object& meta,
                             const policy::Call& call) = 0;

  /// A server's tools have been listed, or have changed.
  virtual mcp::Task<> announce(const mcp::ClientProfile& client, std::string server,
                               std::vector<OfferedTool> tools) = 0;
};

}  // namespace autogate::routing
