#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/call.hpp"
#include "policy/file_system.hpp"
#include "policy/mode.hpp"
#include "policy/policy.hpp"
#include "policy/stage.hpp"

namespace autogate::policy {

enum class Verdict { run, refuse, review, ask };

struct Ruling {
  Verdict verdict = Verdict::review;
  Stage stage = Stage::classifier_stage1;
  /// A clause for people. It quotes the rule, or names the part or path that was not fast, and may
  /// hold the agent's text.
  std::string reason;
  /// Only an approver may say yes. Also set on a guard's block, for when the call is repeated.
  bool approver_only = false;
};

/// What one step found, for `explain`.
struct StepNote {
  Stage stage;
  std::string finding;
};

struct Circumstances {
  Mode mode = Mode::automatic;
  bool carries_secret = false;
  const RuleSet* saved_rules = nullptr;    ///< What "always allow" has saved for this tool.
  std::vector<StepNote>* notes = nullptr;  ///< Filled in if given.
};

/// The local steps, from deny rules to writes outside the workspace, in any mode.
[[nodiscard]] Ruling decide(const Policy& policy, const Call& call,
                            const Circumstances& circumstances, const FileSystem& files);

/// The rule that denies every call of `tool`, whatever its arguments.
[[nodiscard]] std::optional<std::string> denied_outright(const Policy& policy, const Tool& tool);

/// The narrowest allow rules under which `call` would run. Empty if none would do.
[[nodiscard]] std::vector<std::string> narrowest_rules(const Policy& policy, const Call& call,
                                                       const FileSystem& files);

}  // namespace autogate::policy
