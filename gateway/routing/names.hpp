#pragma once

#include <string>
#include <string_view>

#include "config/settings.hpp"

namespace autogate::routing {

/// How one server's tools and prompts are named to the client.
class Naming {
 public:
  /// Names pass unchanged.
  Naming() = default;
  /// `SERVER__NAME`, among the servers of `settings`.
  Naming(const config::Settings& settings, std::string_view server);

  /// A prefixed name suits strict clients: at most 64 of `A-Za-z0-9_-`. One that had to be changed
  /// for that, or that would be another server's, ends in a digest of the original.
  [[nodiscard]] std::string listed(std::string_view name) const;

  /// Whether `listed` could have come from this server.
  [[nodiscard]] bool may_own(std::string_view listed) const;

  [[nodiscard]] bool prefixes() const { return !prefix_.empty(); }

  bool operator==(const Naming&) const = default;

 private:
  std::string server_;
  std::string prefix_;
  std::vector<std::string> taken_prefixes_;  ///< Other servers' that start with this one's.
};

}  // namespace autogate::routing
