#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "mcp/downstream/shared_state.hpp"
#include "mcp/service.hpp"

namespace autogate::mcp::downstream {

/// Issues and redeems one principal's `requestState` at one endpoint. The client holds only a
/// nonce, an expiry and a seal over both and the request; what they stand for is a shared record.
/// Both operations throw when the store is away.
class RequestStates {
 public:
  static constexpr std::chrono::seconds default_lifetime{3600};

  RequestStates(std::shared_ptr<SharedState> shared, const Client& client,
                std::chrono::seconds lifetime = default_lifetime);

  /// `request` must outlive the task.
  Task<std::string> issue(const Request& request, std::string content) const;
  /// Gives the content once. A try with another request, or by another principal, spends nothing.
  Task<std::variant<std::string, Failure>> redeem(const Request& request, std::string state) const;

 private:
  Task<std::string> seal(const Request& request, std::string ticket) const;

  std::shared_ptr<SharedState> shared_;
  std::string holder_;
  std::chrono::seconds lifetime_;
};

}  // namespace autogate::mcp::downstream
