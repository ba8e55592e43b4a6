#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "gateway/store/reading/reader.hpp"

namespace autogate::cli {

struct Proposal {
  std::string text;      ///< A rule or a hint. It holds the agent's words.
  std::string evidence;  ///< In our words alone.
  std::int64_t calls = 0;
};

/// Each list has the most calls first.
struct Advice {
  std::vector<Proposal> allow_rules;
  std::vector<Proposal> allow_hints;
  std::vector<Proposal> soft_deny_hints;
};

/// What would have saved reviews and questions among the decisions that `follower` has yet to read.
/// A rule needs `least` calls that were allowed, and covers none that was blocked or rejected.
[[nodiscard]] Advice advise(store::AuditFollower& follower, const config::Settings& settings,
                            std::int64_t least);

}  // namespace autogate::cli
