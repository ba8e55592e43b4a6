#pragma once

#include <array>
#include <memory>
#include <variant>

#include "mcp/upstream/link.hpp"

namespace autogate::mcp::upstream {

/// A server that has been greeted. It turns the one internal form into that of its era.
class Peer {
 public:
  Peer(std::shared_ptr<Link> link, Json description)
      : link_(std::move(link)), description_(std::move(description)) {}
  virtual ~Peer() = default;

  /// The request must last until the reply.
  virtual Task<Reply> handle(const Request& request, std::shared_ptr<Caller> caller,
                             std::stop_token stop, Deadline deadline) = 0;
  virtual void notify(const Notification& notification) = 0;

  [[nodiscard]] Link& link() const { return *link_; }
  /// As the result of `initialize`.
  [[nodiscard]] const Json& description() const { return description_; }
  /// What the server declares under a capability, such as `tools`, if it has it.
  [[nodiscard]] std::optional<Object> capability(std::string_view name) const {
    const Object capabilities = Object(description_).object_at("capabilities");
    const Json* declared = capabilities.find(name);
    return declared != nullptr ? std::optional(Object(*declared)) : std::nullopt;
  }

 private:
  std::shared_ptr<Link> link_;
  Json description_;
};

using Greeting = std::variant<std::shared_ptr<Peer>, Error>;

Task<Greeting> greet_in_session(std::shared_ptr<Context> context, std::shared_ptr<Link> link,
                                Deadline deadline);
Task<Greeting> greet_statelessly(std::shared_ptr<Context> context, std::shared_ptr<Link> link,
                                 Deadline deadline);

inline constexpr std::array<const char*, 3> listed_kinds = {"tools", "prompts", "resources"};

}  // namespace autogate::mcp::upstream
