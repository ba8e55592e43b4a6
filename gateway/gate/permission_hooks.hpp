#pragma once

#include "gateway/gate/trial.hpp"

// The user's programs that hear of questions and blocks.
namespace autogate::gate {

struct HookAnswer {
  bool allows = false;
  std::string message;
  std::optional<policy::Arguments> rewritten;
};

/// Runs the `PermissionRequest` hooks. A denial wins; failure or silence is no answer.
Task<std::optional<HookAnswer>> ask_permission_hooks(const Trial& trial);

/// Runs the `PermissionDenied` hooks.
Task<> tell_denial_hooks(const Trial& trial);

}  // namespace autogate::gate
