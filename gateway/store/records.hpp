#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mcp/async.hpp"

namespace autogate::store {

using mcp::Task;

class Unavailable : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// How long a record lives after its last write. Empty: until it is deleted.
using Lifetime = std::optional<std::chrono::seconds>;

/// Of what is kept in SQLite or Redis. A store with a higher one is refused.
inline constexpr int store_format = 1;

[[nodiscard]] inline Unavailable newer_format(const std::string& store, std::int64_t format) {
  return Unavailable(store + " has format " + std::to_string(format) +
                     ", which a newer autogate wrote; this one reads format " +
                     std::to_string(store_format) + ". Upgrade autogate.");
}

/// An entry of a list. Lists are ordered by rank, and adding an item twice adds it once.
struct Item {
  std::int64_t rank = 0;  ///< Not negative.
  std::string value;

  bool operator==(const Item&) const = default;
};

/// The name and the last item of some lists.
using LastItems = std::vector<std::pair<std::string, Item>>;

struct Addition {
  std::string list;
  std::vector<Item> items;
  std::size_t keep = 0;  ///< The list is cut to this many, of the highest ranks.
  std::chrono::seconds lifetime{};
};

/// The atomic operations that SQLite and Redis both offer; all else is written once on top of
/// them. Callable from any executor. Each throws Unavailable when the store cannot be used.
class Records {
 public:
  virtual ~Records() = default;

  virtual Task<std::optional<std::string>> get(std::string key) = 0;
  virtual Task<> put(std::string key, std::string value, Lifetime lifetime) = 0;
  /// Reads and deletes.
  virtual Task<std::optional<std::string>> take(std::string key) = 0;
  /// Writes only if the record still holds `expected`, where empty means that there is none. An
  /// empty `value` deletes it.
  virtual Task<bool> replace(std::string key, std::optional<std::string> expected,
                             std::optional<std::string> value, Lifetime lifetime) = 0;
  /// Keys and values, ordered by key.
  virtual Task<std::vector<std::pair<std::string, std::string>>> with_prefix(
      std::string prefix) = 0;
  /// Adds one and returns the count. The lifetime runs from the first.
  virtual Task<long> count(std::string key, std::chrono::seconds lifetime) = 0;

  virtual Task<> add(std::vector<Addition> additions) = 0;
  /// The last `most` items, lowest rank first.
  virtual Task<std::vector<Item>> items(std::string list, std::size_t most) = 0;
  /// Of each list whose name starts with `prefix`.
  virtual Task<LastItems> last_items(std::string prefix) = 0;

  /// A number that changes when any process puts, takes or replaces `key`, and at times without
  /// that. `FAMILY:` stands for all keys that start so. It costs no I/O, so a cache can ask on each
  /// use: before it reads the record. Empty while changes cannot be seen.
  [[nodiscard]] virtual std::optional<std::uint64_t> revision(std::string_view key) const = 0;

  [[nodiscard]] virtual bool has_replicas() const = 0;
  /// Reaches the listeners of every replica. `listener` may be called on any thread.
  virtual Task<> broadcast(std::string message) = 0;
  virtual void listen(std::function<void(std::string)> listener) = 0;
};

}  // namespace autogate::store
