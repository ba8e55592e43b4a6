#pragma once

#include <memory>

#include "gateway/cli/command.hpp"

namespace autogate::cli {

/// The settings, for a command that reaches no server and so needs none of their variables.
[[nodiscard]] inline std::shared_ptr<const config::Settings> tolerant_settings(
    const Invocation& invocation) {
  config::Overrides overrides = invocation.overrides();
  overrides.tolerant = true;
  return config::load(overrides);
}

}  // namespace autogate::cli
