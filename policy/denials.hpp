#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace autogate::policy {

/// Why a call is put to a person.
enum class Cause {
  ask_rule,
  external_write,
  total_denial,
  consecutive_block,
  consecutive_unavailable,
  classifier_blocked_retry,
  classifier_unavailable,
  no_classifier,
  unreadable,
  mode,
};

[[nodiscard]] std::string_view name_of(Cause cause);
[[nodiscard]] std::optional<Cause> cause_named(std::string_view name);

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

inline constexpr int block_streak_limit = 3;
inline constexpr int unavailable_streak_limit = 2;
inline constexpr int total_denial_limit = 20;

[[nodiscard]] std::optional<Cause> limit_reached(const Denials& denials);

/// Whether a classifier that kept failing has been left alone for long enough to try it again.
[[nodiscard]] bool retry_due(const Denials& denials, std::int64_t now_ms);

/// Whether this is the call that was just blocked. Each block answers yes only once.
[[nodiscard]] bool take_repeat(Denials& denials, std::string_view fingerprint);

void note_allow(Denials& denials, std::string_view fingerprint);
/// An empty fingerprint leaves no way to a person.
void note_guard_block(Denials& denials, std::string_view fingerprint, std::string_view reason);
/// Returns the limit that this block reaches, which puts this same call to a person.
std::optional<Cause> note_classifier_block(Denials& denials, std::string_view fingerprint,
                                           std::string_view reason);
void note_unavailable(Denials& denials, std::int64_t now_ms);
void note_approval(Denials& denials, Cause cause);

}  // namespace autogate::policy
