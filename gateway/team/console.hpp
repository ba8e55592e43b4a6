#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gateway/routing/hub.hpp"
#include "gateway/team/authenticator.hpp"
#include "mcp/http/server.hpp"

namespace autogate::team {

/// The web page for approvers, and the API under `/api/` that it and other programs use. One per
/// process, callable from any executor. Making one costs nothing until it is used.
class Console {
 public:
  /// The functions are called from any thread.
  struct Parts {
    std::shared_ptr<store::Store> store;
    /// The settings in force for a member of `groups`; with no principal, those for everybody.
    std::function<std::shared_ptr<const config::Settings>(const std::string& principal,
                                                          const std::vector<std::string>& groups)>
        settings;
    std::shared_ptr<Authenticator> authenticator;
    /// Empty where no gateway runs in this process.
    std::function<std::vector<routing::ServerHealth>()> health;
  };

  explicit Console(Parts parts);
  ~Console();

  /// Takes any path, and checks credentials itself. What is not the console's gets 404.
  mcp::Task<> handle(mcp::http::Exchange& exchange);

 private:
  class Site;
  std::unique_ptr<Site> site_;
};

}  // namespace autogate::team
