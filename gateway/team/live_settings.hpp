#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/load.hpp"
#include "mcp/async.hpp"

namespace autogate::team {

/// The settings of a process that keeps running. One per process; readable from any thread.
class LiveSettings {
 public:
  /// Loads them, sets the format of the log, and logs their notices. Throws config::SettingsError.
  explicit LiveSettings(config::Overrides overrides);
  ~LiveSettings();

  [[nodiscard]] std::shared_ptr<const config::Settings> current() const;
  /// With what that principal's groups change; the same snapshot until the settings change. The
  /// groups of an API key are looked up here, so that a change reaches its open sessions.
  [[nodiscard]] std::shared_ptr<const config::Settings> of(
      const std::string& principal, const std::vector<std::string>& groups) const;

  /// Fetches the managed policy, if there is one; briefly if a good copy of it is at hand. Await it
  /// before serving.
  mcp::Task<> prepare();

  /// Until `stop`: reloads when a file changes or on SIGHUP, keeps the managed policy fresh, and
  /// calls `changed` after each change. Settings that are bad leave the last good ones in force.
  mcp::Task<> follow(std::function<void()> changed, std::stop_token stop);

  /// Where links lead unless the settings give a `publicUrl`. Call on the executor of `follow`.
  void set_own_url(std::string url);

  /// Whether the files as they are now have been turned down.
  [[nodiscard]] bool is_stale() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace autogate::team
