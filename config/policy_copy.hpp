#pragma once

#include <optional>
#include <string>

#include "config/load.hpp"
#include "config/team.hpp"

namespace autogate::config {

/// The last good answer from a `policyUrl`.
struct PolicyCopy {
  std::string etag;
  std::string text;
};

/// Empty if there is none from that very URL, or it is damaged.
[[nodiscard]] std::optional<PolicyCopy> read_policy_copy(const PolicySource& source);

/// Throws SettingsError, and keeps the old copy, unless the settings load with the new one.
void keep_policy_copy(const PolicySource& source, const PolicyCopy& copy,
                      const Overrides& overrides);

}  // namespace autogate::config
