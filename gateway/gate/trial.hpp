#pragma once

#include "gateway/gate/gate.hpp"
#include "policy/denials.hpp"
#include "policy/review/projection.hpp"

namespace autogate::gate {

/// What a phase makes of a call.
struct Judgement {
  Decision::Action action = Decision::Action::refuse;
  policy::Stage stage = policy::Stage::error;
  std::string reason;                  ///< Without secrets.
  std::optional<policy::Cause> cause;  ///< Why a person is, or was, needed.
  bool approver_only = false;
  std::string approver;
  std::optional<store::Approval> approval;  ///< Still open.
};

/// One call on its way through the gate, and what has been worked out about it.
class Trial {
 public:
  Trial(Request given, std::stop_token cancellation);

  /// Puts other arguments on trial.
  void rewrite(policy::Arguments arguments);

  [[nodiscard]] const config::Settings& settings() const { return *request.settings; }
  [[nodiscard]] const policy::Tool& tool() const { return *request.call.tool; }
  /// Worked out on first use, since most calls need none.
  [[nodiscard]] const std::string& fingerprint();
  [[nodiscard]] policy::Event as_event(bool refused) const;

  Request request;
  std::stop_token stop;
  std::string id;
  policy::Projection projection;
  bool rewritten = false;
  policy::Mode mode = policy::Mode::automatic;  ///< In force when it was last ruled on.
  Rehearsal findings;  ///< The ruling, the prompt and the review, as far as it got.
  bool takes_notes = false;

 private:
  std::string fingerprint_;
};

}  // namespace autogate::gate
