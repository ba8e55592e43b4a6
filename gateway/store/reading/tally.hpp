#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "gateway/store/reading/line.hpp"

namespace autogate::store {

/// Durations, counted in steps of a quarter of a doubling.
class Latencies {
 public:
  void add(std::int64_t micros);
  Latencies& operator+=(const Latencies& other);

  /// Within 13% of the duration that `share` of them did not exceed. Zero if there are none.
  [[nodiscard]] std::int64_t percentile_micros(double share) const;

 private:
  std::array<std::uint32_t, 128> counts_{};
};

struct Tally {
  void add(const AuditLine& decision);
  Tally& operator+=(const Tally& other);
  [[nodiscard]] std::int64_t calls() const { return allowed + refused; }

  std::int64_t allowed = 0;
  std::int64_t refused = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;
  Latencies latencies;
};

/// Tallies by a member of the line, such as its stage.
class Tallies {
 public:
  void add(std::string_view name, const AuditLine& decision);
  Tallies& operator+=(const Tallies& other);

  [[nodiscard]] const std::map<std::string, Tally, std::less<>>& by_name() const { return all_; }
  [[nodiscard]] Tally total() const;

 private:
  std::map<std::string, Tally, std::less<>> all_;
};

}  // namespace autogate::store
