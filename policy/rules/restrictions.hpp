#pragma once

#include <string>

#include "policy/conduct.hpp"
#include "policy/rules/index.hpp"

namespace autogate::policy::rules {

/// How a list of deny or ask rules bears on a call.
struct Restriction {
  /// From the weakest to the strongest.
  enum class Bearing {
    none,
    /// Enough to keep the call from running at once: a glob could match a restricted path but
    /// matches none now, or an edit may show lines of a file that is not to be read.
    remote,
    possible,  ///< The rule cannot be evaluated.
    certain,
  };

  Bearing bearing = Bearing::none;
  const Rule* rule = nullptr;
  std::string detail;  ///< What it matched, or why that cannot be told. May be empty.
};

/// The rule of `list` that bears most strongly.
[[nodiscard]] Restriction find_restriction(const RuleList& list, const Call& call,
                                           const ToolNames& names, const Conduct& conduct,
                                           paths::Disk& disk);

}  // namespace autogate::policy::rules
