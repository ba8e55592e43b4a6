#pragma once

#include <memory>
#include <optional>
#include <string>

#include "gateway/store/store.hpp"

namespace autogate::clients {

using mcp::Task;

/// A prompt as a client reports it. A model may have written it.
struct Prompt {
  std::string text;
  std::string id;
  bool is_doubtful = false;  ///< Only `transcript` will say who wrote it, and not yet.
  std::string transcript;
};

/// Lets into a conversation what the person wrote, and nothing else.
class UserWords {
 public:
  UserWords(std::shared_ptr<store::Store> store, std::string conversation);

  /// The agent wrote `text` to come back as a prompt: a sub-agent's task, or one that it scheduled.
  Task<> note_agents_own(std::string text);
  /// The conversation whose agent wrote `text` so.
  Task<std::optional<std::string>> author_of(std::string text);

  /// A doubtful prompt is held until `settle`.
  Task<> add(Prompt prompt);
  /// Adds or drops the held prompt. Call it before a tool call is judged or recorded.
  Task<> settle();

 private:
  std::shared_ptr<store::Store> store_;
  store::Conversation conversation_;
};

}  // namespace autogate::clients
