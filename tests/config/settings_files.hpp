#pragma once

#include <cstdlib>
#include <map>

#include <gmock/gmock.h>

#include "config/load.hpp"
#include "tests/support/scratch.hpp"

namespace autogate::config {

/// A scratch home with a project in it, and an environment that is put back afterwards.
class SettingsFiles : public testing::Test {
 protected:
  SettingsFiles() {
    scratch.write("home/project/README.md", "");
    overrides.start_directory = scratch.path("home/project");
    set_variable("HOME", scratch.path("home"));
    for (const char* name : {"AUTOGATE_HOME", "AUTOGATE_MANAGED_SETTINGS"}) set_variable(name, {});
  }

  ~SettingsFiles() override {
    for (const auto& [name, value] : before_) set_variable(name, value);
  }

  void set_variable(const std::string& name, const std::optional<std::string>& value) {
    const char* old = std::getenv(name.c_str());
    before_.emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    value ? ::setenv(name.c_str(), value->c_str(), 1) : ::unsetenv(name.c_str());
  }

  void user(std::string_view text) const { scratch.write("home/.autogate/settings.json", text); }
  void workspace(std::string_view text) const {
    scratch.write("home/project/.autogate/settings.json", text);
  }
  void managed(std::string_view text) {
    set_variable("AUTOGATE_MANAGED_SETTINGS", scratch.write("managed.json", text));
  }

  [[nodiscard]] Settings loaded() const { return *load(overrides); }

  /// Why the load fails, or empty.
  [[nodiscard]] std::string complaint() const {
    try {
      std::ignore = load(overrides);
      return "";
    } catch (const SettingsError& error) {
      return error.what();
    }
  }

  test::Scratch scratch;
  Overrides overrides;

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

using Texts = std::vector<std::string>;

}  // namespace autogate::config
