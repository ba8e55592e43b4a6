#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace autogate::store {

/// Counts changes by key, in a fixed space that processes can share: keys share counters, so a
/// change may be seen where there was none, but none is missed. Its layout and its hash are part
/// of the store's format.
class Revisions {
 public:
  [[nodiscard]] std::uint64_t of(std::string_view key) const {
    return everything_ + counters_[slot(key)];
  }

  void changed(std::string_view key) {
    ++counters_[slot(key)];
    ++counters_[slot(key.substr(0, key.find(':') + 1))];
  }

  void everything_changed() { ++everything_; }

 private:
  static constexpr std::size_t slots = 1023;

  /// FNV-1a.
  static std::size_t slot(std::string_view key) {
    std::uint32_t hash = 2166136261U;
    for (const char byte : key) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    return hash % slots;
  }

  static_assert(std::atomic<std::uint64_t>::is_always_lock_free);
  std::atomic<std::uint64_t> everything_;
  std::array<std::atomic<std::uint64_t>, slots> counters_;
};

}  // namespace autogate::store
