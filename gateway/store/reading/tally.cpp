#include "gateway/store/reading/tally.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace autogate::store {

// A step is a duration's three highest bits together with their place.
void Latencies::add(std::int64_t micros) {
  const auto bounded = static_cast<std::uint32_t>(std::clamp<std::int64_t>(micros, 0, UINT32_MAX));
  const unsigned dropped = std::max<unsigned>(std::bit_width(bounded), 3) - 3;
  ++counts_[dropped * 4 + (bounded >> dropped)];
}

std::int64_t Latencies::percentile_micros(double share) const {
  double wanted = std::ceil(std::accumulate(counts_.begin(), counts_.end(), 0.0) * share);
  std::int64_t step = 0;
  for (const std::uint32_t count : counts_) {
    wanted -= count;
    if (wanted <= 0) break;
    ++step;
  }
  const std::int64_t dropped = std::max<std::int64_t>(step / 4 - 1, 0);
  return ((step - dropped * 4) << dropped) + (std::int64_t{1} << dropped) / 2;
}

Latencies& Latencies::operator+=(const Latencies& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
  return *this;
}

void Tally::add(const AuditLine& decision) {
  ++(decision.allowed() ? allowed : refused);
  input_tokens += decision.input_tokens;
  output_tokens += decision.output_tokens;
  latencies.add(decision.micros);
}

Tally& Tally::operator+=(const Tally& other) {
  allowed += other.allowed;
  refused += other.refused;
  input_tokens += other.input_tokens;
  output_tokens += other.output_tokens;
  latencies += other.latencies;
  return *this;
}

void Tallies::add(std::string_view name, const AuditLine& decision) {
  auto found = all_.find(name);
  if (found == all_.end()) found = all_.try_emplace(std::string(name)).first;
  found->second.add(decision);
}

Tallies& Tallies::operator+=(const Tallies& other) {
  for (const auto& [name, tally] : other.all_) all_[name] += tally;
  return *this;
}

Tally Tallies::total() const {
  Tally total;
  for (const auto& [name, tally] : all_) total += tally;
  return total;
}

}  // namespace autogate::store
