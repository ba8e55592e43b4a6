#pragma once

#include <functional>
#include <optional>
#include <string>

#include "mcp/async.hpp"

namespace autogate::mcp {

/// What the client edge keeps outside its process, so that any replica can serve any request.
/// Callable from any executor. Operations throw when the store is away.
class SharedState {
 public:
  virtual ~SharedState() = default;

  /// 32 random bytes, the same on every replica.
  virtual Task<std::string> sealing_key() = 0;

  virtual Task<> put(std::string key, std::string value, std::chrono::seconds lifetime) = 0;
  virtual Task<std::optional<std::string>> get(std::string key) = 0;
  /// Reads and deletes, atomically.
  virtual Task<std::optional<std::string>> take(std::string key) = 0;

  /// Whether other replicas may serve the same sessions. If not, sessions need no record.
  [[nodiscard]] virtual bool has_replicas() const = 0;
  /// Reaches the listeners of every replica, this one's too.
  virtual Task<> broadcast(std::string message) = 0;
  /// `listener` may be called on any thread.
  virtual void listen(std::function<void(std::string)> listener) = 0;
};

}  // namespace autogate::mcp
