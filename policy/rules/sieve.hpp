#pragma once

#include <bitset>
#include <cstddef>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace autogate::policy::rules {

/// Values that each matter only to texts that hold some needle. One pass over a text finds them,
/// however many others there are, by the last three bytes of each needle.
template <typename Value>
class Sieve {
 public:
  void add(std::string_view needle, Value value) {
    all_.push_back(value);
    if (needle.size() < gram_size) {
      for_any_text_.push_back(value);
      return;
    }
    if (!filed_) filed_ = std::make_unique<Filed>();
    const std::size_t slot = slot_of(needle.substr(needle.size() - gram_size));
    filed_->used.set(slot);
    filed_->slots[slot].push_back(value);
  }

  /// Visits, once each, all values whose needle is in `text`, and a few others.
  void sift(std::string_view text, const auto& visit) const {
    for (const Value& value : for_any_text_) visit(value);
    if (!filed_) return;
    std::bitset<slot_count> unvisited = filed_->used;
    for (; text.size() >= gram_size; text.remove_prefix(1)) {
      const std::size_t slot = slot_of(text);
      if (!unvisited[slot]) continue;
      unvisited.reset(slot);
      for (const Value& value : filed_->slots.at(slot)) visit(value);
    }
  }

  [[nodiscard]] const std::vector<Value>& all() const { return all_; }

 private:
  static constexpr std::size_t gram_size = 3;
  static constexpr std::size_t slot_count = 4096;

  struct Filed {
    std::bitset<slot_count> used;
    std::unordered_map<std::size_t, std::vector<Value>> slots;
  };

  static std::size_t slot_of(std::string_view text) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(text[at]); };
    return (byte(0) * 1021U + byte(1) * 37U + byte(2)) % slot_count;
  }

  std::vector<Value> all_;
  std::vector<Value> for_any_text_;
  std::unique_ptr<Filed> filed_;
};

}  // namespace autogate::policy::rules
