#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace autogate::policy {

/// Something that happened in a conversation. Its text is already redacted.
struct Event {
  enum class Type { user_message, tool_call };

  Type type = Type::tool_call;
  std::string tool;      ///< A call's rule name.
  std::string text;      ///< The user's words, or a call's projection.
  bool refused = false;  ///< The call did not run.
};

/// A transcript never needs more than the newest this many events of each type.
inline constexpr std::size_t events_kept = 40;

/// What the classifier is told of a conversation.
struct Transcript {
  std::string task;            ///< From `--task`, redacted; may be empty.
  std::vector<Event> history;  ///< Oldest first.
  Event pending;
};

}  // namespace autogate::policy
