#include "policy/denials.hpp"

#include <algorithm>
#include <array>

namespace autogate::policy {
namespace {

constexpr std::array<std::string_view, 10> cause_names{"ask_rule",
                                                       "external_write",
                                                       "total_denial",
                                                       "consecutive_block",
                                                       "consecutive_unavailable",
                                                       "classifier_blocked_retry",
                                                       "classifier_unavailable",
                                                       "no_classifier",
                                                       "unreadable",
                                                       "mode"};

constexpr std::int64_t classifier_rest_ms = 30'000;

bool at_total_limit(const Denials& denials) {
  return denials.total_block + denials.total_unavailable >= total_denial_limit;
}

void end_streaks(Denials& denials) {
  denials.consecutive_block = 0;
  denials.consecutive_unavailable = 0;
}

void count_block(Denials& denials) {
  ++denials.consecutive_block;
  ++denials.total_block;
  denials.consecutive_unavailable = 0;
}

void remember_block(Denials& denials, std::string_view fingerprint, std::string_view reason) {
  denials.blocked_fingerprint = fingerprint;
  denials.block_reason = reason;
}

}  // namespace

std::string_view name_of(Cause cause) { return cause_names.at(static_cast<std::size_t>(cause)); }

std::optional<Cause> cause_named(std::string_view name) {
  const auto* found = std::ranges::find(cause_names, name);
  if (found == cause_names.end()) return std::nullopt;
  return static_cast<Cause>(found - cause_names.begin());
}

std::optional<Cause> limit_reached(const Denials& denials) {
  if (at_total_limit(denials)) return Cause::total_denial;
  if (denials.consecutive_block >= block_streak_limit) return Cause::consecutive_block;
  if (denials.consecutive_unavailable >= unavailable_streak_limit) {
    return Cause::consecutive_unavailable;
  }
  return std::nullopt;
}

bool retry_due(const Denials& denials, std::int64_t now_ms) {
  return limit_reached(denials) == Cause::consecutive_unavailable &&
         now_ms - denials.last_unavailable_ms >= classifier_rest_ms;
}

bool take_repeat(Denials& denials, std::string_view fingerprint) {
  if (fingerprint.empty() || denials.blocked_fingerprint != fingerprint) return false;
  remember_block(denials, "", "");
  return true;
}

void note_allow(Denials& denials, std::string_view fingerprint) {
  end_streaks(denials);
  if (denials.blocked_fingerprint == fingerprint) remember_block(denials, "", "");
}

void note_guard_block(Denials& denials, std::string_view fingerprint, std::string_view reason) {
  count_block(denials);
  if (!fingerprint.empty()) remember_block(denials, fingerprint, reason);
}

std::optional<Cause> note_classifier_block(Denials& denials, std::string_view fingerprint,
                                           std::string_view reason) {
  count_block(denials);
  const std::optional<Cause> limit = limit_reached(denials);
  if (!limit) remember_block(denials, fingerprint, reason);
  return limit;
}

void note_unavailable(Denials& denials, std::int64_t now_ms) {
  denials.last_unavailable_ms = now_ms;
  denials.consecutive_block = 0;
  // Retries do not count, or a long outage would lock an unattended run out for good.
  if (denials.consecutive_unavailable >= unavailable_streak_limit) return;
  ++denials.consecutive_unavailable;
  ++denials.total_unavailable;
}

void note_approval(Denials& denials, Cause cause) {
  if (cause == Cause::ask_rule) return;
  end_streaks(denials);
  if (at_total_limit(denials)) denials.total_block = denials.total_unavailable = 0;
}

}  // namespace autogate::policy
