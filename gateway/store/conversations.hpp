#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gateway/store/records.hpp"
#include "mcp/platform.hpp"
#include "policy/denials.hpp"
#include "policy/mode.hpp"
#include "policy/review/transcript.hpp"

namespace autogate::store {

struct Conversation {
  std::string principal;
  std::string id;
  /// A stateless HTTP principal's: it keeps no mode and no user message, and lapses in 15 minutes.
  bool transient = false;

  bool operator==(const Conversation&) const = default;
};

struct ConversationState {
  std::optional<policy::Mode> mode;
  policy::Denials denials;

  bool operator==(const ConversationState&) const = default;
};

/// What helps a person to tell one conversation from another.
struct ConversationSummary {
  Conversation conversation;
  std::chrono::system_clock::time_point last_active;
  std::string last_message;
  std::string last_tool;
  /// Its gateway is alive; or, where none has announced it here, it was active within the hour.
  bool running = false;
};

class CallBatch;
class StateCache;

class Conversations {
 public:
  explicit Conversations(std::shared_ptr<Records> records);
  /// Writes what is batched, if it can.
  ~Conversations();

  /// Costs no I/O unless it has changed. While Redis is away this is the last known state; without
  /// one it throws Unavailable, except for a transient conversation, which has no mode to miss.
  Task<ConversationState> state(Conversation conversation);
  /// Applies `change` atomically, perhaps more than once, and returns the new state. A change
  /// that changes nothing writes nothing.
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

  /// Says that the conversation runs for as long as `process` does, or until that process
  /// announces another.
  Task<> announce(const Conversation& conversation,
                  const mcp::platform::ProcessInfo& process = mcp::platform::own_process());
  /// Hooks name the conversations of this gateway's client, so its own, still unused, is none.
  Task<> note_hooked(const mcp::platform::ProcessInfo& gateway);
  /// All but the transient ones, the most recently active first.
  Task<std::vector<ConversationSummary>> list();

 private:
  std::shared_ptr<Records> records_;
  std::unique_ptr<StateCache> states_;
  std::unique_ptr<CallBatch> batch_;
};

}  // namespace autogate::store
