#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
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

/// The atomic operations that SQLite and Redis both offer; all else is written once on top of
/// them. Callable from any executor. Each throws Unavailable when the store cannot be used.
class Records {
 public:
  virtual ~Records() = default;

  virtual Task<std::optional<std::string>> get(std::string key) = 0;
  virtual Task<> put(std::string key, std::string value, Lifetime lifetime) = 0;
  /// Reads and deletes.
  virtual Task<std::optional<std::string>> take(std::string key) = 0;
  /// Writes only if the record still holds `expected`, where empty means that there is none.
  virtual Task<bool> replace(std::string key, std::optional<std::string> expected,
                             std::string value, Lifetime lifetime) = 0;
  /// Keys and values.
  virtual Task<std::vector<std::pair<std::string, std::string>>> with_prefix(
      std::string prefix) = 0;
  /// Adds one and returns the count. The lifetime runs from the first.
  virtual Task<long> count(std::string key, std::chrono::seconds lifetime) = 0;

  [[nodiscard]] virtual bool has_replicas() const = 0;
  /// Reaches the listeners of every replica. `listener` may be called on any thread.
  virtual Task<> broadcast(std::string message) = 0;
  virtual void listen(std::function<void(std::string)> listener) = 0;
};

}  // namespace autogate::store
