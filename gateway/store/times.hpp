#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace autogate::store {

using Time = std::chrono::system_clock::time_point;

[[nodiscard]] inline Time time_now() { return std::chrono::system_clock::now(); }

[[nodiscard]] inline std::int64_t unix_ms(Time time) {
  return std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

[[nodiscard]] inline Time from_unix_ms(std::int64_t ms) {
  return Time(std::chrono::milliseconds(ms));
}

/// `2026-03-09T17:04:05.678Z`. Such texts sort as their times do.
[[nodiscard]] std::string iso_time(Time time);
void append_iso_time(std::string& out, Time time);
/// Reads that form, to the second.
[[nodiscard]] std::optional<Time> parse_iso_time(std::string_view text);

}  // namespace autogate::store
