#pragma once

#include "gateway/gate/trial.hpp"

namespace autogate::gate {

/// What a judgement needs from before the call, and what it leaves for later ones. A real call's is
/// in the store; a rehearsal's is made up.
class Memory {
 public:
  virtual ~Memory() = default;

  virtual Task<store::ConversationState> state() = 0;
  /// Atomic. `change` may be applied more than once.
  virtual Task<> update(std::function<void(policy::Denials&)> change) = 0;
  virtual Task<std::vector<policy::Event>> history() = 0;
  virtual Task<std::optional<policy::RuleSet>> saved_rules() = 0;
  /// Uses up the answer that a person has given to an earlier try of this call, if there is one.
  virtual Task<std::optional<Judgement>> take_answer() = 0;
  /// Counts one review against the principal's rate; false if that is past the limit.
  virtual Task<bool> admit_review() = 0;
};

class StoredMemory : public Memory {
 public:
  StoredMemory(store::Store& store, Trial& trial) : store_(store), trial_(trial) {}

  Task<store::ConversationState> state() override;
  Task<> update(std::function<void(policy::Denials&)> change) override;
  Task<std::vector<policy::Event>> history() override;
  Task<std::optional<policy::RuleSet>> saved_rules() override;
  Task<std::optional<Judgement>> take_answer() override;
  Task<bool> admit_review() override;

 private:
  store::Store& store_;
  Trial& trial_;
};

/// Counts one of `what` for the principal; false if that is more than `per_minute`.
Task<bool> within_rate(store::Records& records, std::string what, std::string principal,
                       int per_minute);

}  // namespace autogate::gate
