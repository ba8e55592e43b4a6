#pragma once

#include <functional>
#include <memory>

#include "gateway/store/records.hpp"
#include "policy/denials.hpp"
#include "policy/mode.hpp"
#include "policy/review/transcript.hpp"

namespace autogate::store {

struct Conversation {
  std::string principal;
  std::string id;
  /// A stateless HTTP principal's: it keeps no mode and no user message, and lapses in 15 minutes.
  bool transient = false;
};

struct ConversationState {
  std::optional<policy::Mode> mode;
  policy::Denials denials;
};

class Conversations {
 public:
  explicit Conversations(std::shared_ptr<Records> records);

  /// Asked for on every call.
  Task<ConversationState> state(Conversation conversation);
  /// Applies `change` atomically, perhaps more than once, and returns the new state.
  Task<ConversationState> update(Conversation conversation,
                                 std::function<void(ConversationState&)> change);

  /// Oldest first, with this process's unwritten calls.
  Task<std::vector<policy::Event>> history(Conversation conversation);
  /// `text` is already redacted. A repeat of the latest message adds nothing.
  Task<> add_user_message(Conversation conversation, std::string text);
  /// Written in a batch, within 50 ms. Never throws.
  void add_call(const Conversation& conversation, policy::Event call);
  /// Writes what is batched.
  Task<> flush();
};

}  // namespace autogate::store
