#pragma once

#include <optional>
#include <string>

#include "mcp/descriptor.hpp"
#include "mcp/oauth/grant.hpp"

namespace autogate::mcp::oauth {

/// Where a server's grant is kept, for the owner alone. It is found by URL and never by name, so a
/// token does not follow a name to another server.
class GrantFile {
 public:
  explicit GrantFile(const Party& party);

  /// Empty if there is none that can be read.
  [[nodiscard]] std::optional<Grant> load() const;
  [[nodiscard]] std::optional<Failure> save(const Grant& grant) const;

  /// Keeps other processes from renewing while the result is open, since a refresh token may work
  /// only once. Closed if no lock can be had.
  Task<Descriptor> lock() const;

 private:
  std::string directory_;
  std::string path_;  ///< Empty without a directory.
};

}  // namespace autogate::mcp::oauth
