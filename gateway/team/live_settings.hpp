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
  /// Loads them and logs their notices. Throws config::SettingsError.
  explicit LiveSettings(config::Overrides overrides);
  ~LiveSettings();

  [[nodiscard]] std::shared_ptr<const config::Settings> current() const;
  /// With what that principal's groups change. The same snapshot until the settings change.
  [[nodiscard]] std::shared_ptr<const config::Settings> of(
      const std::string& principal, const std::vector<std::string>& groups) const;

  /// Fetches the managed policy if there is no good copy of it yet. Await it before serving.
  mcp::Task<> prepare();

  /// Until `stop`: reloads when a file changes or on SIGHUP, keeps the managed policy fresh, and
  /// calls `changed` after each change. Settings that are bad leave the last good ones in force.
  mcp::Task<> follow(std::function<void()> changed, std::stop_token stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace autogate::team
