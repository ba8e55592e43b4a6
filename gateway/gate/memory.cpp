#include "gateway/gate/memory.hpp"

#include "gateway/gate/person.hpp"
#include "gateway/gate/saved_rules.hpp"
#include "policy/review/redaction.hpp"

namespace autogate::gate {

Task<store::ConversationState> StoredMemory::state() {
  const Request& request = trial_.request;
  try {
    if (request.user_message && !request.conversation.transient) {
      co_await store_.conversations.add_user_message(request.conversation,
                                                     policy::redact(*request.user_message));
    }
    co_return co_await store_.conversations.state(request.conversation);
  } catch (const store::Unavailable&) {
    // Calls that need no store go on. The conversation may have been made stricter, though.
    store::ConversationState assumed;
    if (!request.conversation.transient) {
      assumed.mode = std::min(trial_.settings().mode, policy::Mode::manual);
    }
    co_return assumed;
  }
}

Task<> StoredMemory::update(std::function<void(policy::Denials&)> change) {
  auto on_state = [&change](store::ConversationState& state) { change(state.denials); };
  co_await store_.conversations.update(trial_.request.conversation, on_state);
}

Task<std::vector<policy::Event>> StoredMemory::history() {
  const Request& request = trial_.request;
  std::vector<policy::Event> events = co_await store_.conversations.history(request.conversation);
  if (request.user_message && request.conversation.transient) {
    events.push_back(
        {.type = policy::Event::Type::user_message, .text = policy::redact(*request.user_message)});
  }
  co_return events;
}

Task<std::optional<policy::RuleSet>> StoredMemory::saved_rules() {
  return load_saved_rules(*store_.records, trial_.request);
}

Task<std::optional<Judgement>> StoredMemory::take_answer() {
  std::optional<store::Approval> approval;
  try {
    approval = co_await store_.approvals.spend_answered(trial_.request.conversation.principal,
                                                        trial_.fingerprint());
  } catch (const store::Unavailable&) {
    // The guard can still give its own reason; the steps that need the store report this.
  }
  // The settings may have come to demand an approver since somebody else said yes.
  if (!approval || (trial_.findings.ruling.approver_only && !approval->approver_only)) {
    co_return std::nullopt;
  }
  co_return co_await follow_answer(store_, trial_, std::move(*approval));
}

Task<bool> StoredMemory::admit_review() {
  const std::optional<int> limit = trial_.settings().limits.reviews_per_minute;
  if (!limit) co_return true;
  co_return co_await within_rate(*store_.records, "reviews", trial_.request.conversation.principal,
                                 *limit);
}

Task<bool> within_rate(store::Records& records, std::string what, std::string principal,
                       int per_minute) {
  const long count =
      co_await records.count("rate/" + what + '/' + principal, std::chrono::minutes(1));
  co_return count <= per_minute;
}

}  // namespace autogate::gate
