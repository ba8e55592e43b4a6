#pragma once

#include <cstdint>
#include <string>

namespace autogate::policy {

/// How often a conversation's calls have been blocked, or left without a verdict.
struct Denials {
  int consecutive_block = 0;
  int consecutive_unavailable = 0;
  int total_block = 0;
  int total_unavailable = 0;
  std::string blocked_fingerprint;       ///< Of the call that a repeat would put to a person.
  std::string block_reason;              ///< Why that call was blocked.
  std::int64_t last_unavailable_ms = 0;  ///< Unix time.

  bool operator==(const Denials&) const = default;
};

}  // namespace autogate::policy
