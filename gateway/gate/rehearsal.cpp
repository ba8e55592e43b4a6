#include "gateway/gate/judge.hpp"

namespace autogate::gate {
namespace {

/// A conversation in which nothing has been blocked, saved or approved.
class MadeUpMemory : public Memory {
 public:
  explicit MadeUpMemory(std::vector<policy::Event> history) : history_(std::move(history)) {}

  Task<store::ConversationState> state() override { co_return store::ConversationState(); }
  Task<> update(std::function<void(policy::Denials&)> /*change*/) override { co_return; }
  Task<std::vector<policy::Event>> history() override { co_return history_; }
  Task<std::optional<policy::RuleSet>> saved_rules() override { co_return std::nullopt; }
  Task<std::optional<Judgement>> take_answer() override { co_return std::nullopt; }
  Task<bool> admit_review() override { co_return true; }

 private:
  std::vector<policy::Event> history_;
};

}  // namespace

Task<Rehearsal> rehearse(std::shared_ptr<const config::Settings> settings, policy::Call call,
                         std::vector<policy::Event> history, models::Classifier* classifier) {
  Trial trial({.settings = std::move(settings), .call = std::move(call)}, {});
  trial.takes_notes = true;
  MadeUpMemory memory(std::move(history));
  co_await judge(trial, memory, classifier);
  co_return std::move(trial.findings);
}

}  // namespace autogate::gate
