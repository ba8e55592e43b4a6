#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mcp/downstream/edge.hpp"

// What replicas know of each other's sessions. Every task throws when the store is away.
namespace autogate::mcp::downstream {

enum class Transport { streamable, legacy };

struct SessionRecord {
  Client client;  ///< Without groups, which each request brings anew, and without a way back.
  Transport transport = Transport::streamable;
};

Task<> save_record(std::shared_ptr<const Edge> edge, SessionRecord record);
Task<std::optional<SessionRecord>> load_record(std::shared_ptr<const Edge> edge, std::string id);
/// Extends the record's life, or restores one that the store has lost. False if the session has
/// been ended.
Task<bool> renew_record(std::shared_ptr<const Edge> edge, SessionRecord record);
/// Ends the session on every replica.
Task<> end_record(std::shared_ptr<const Edge> edge, std::string id);

/// A client's message that reached another replica than the one that needs it.
struct Relayed {
  std::string session;
  std::string packet;  ///< Empty: the session has ended.
};

Task<> relay(std::shared_ptr<const Edge> edge, std::string session, std::string packet);
/// Empty for a broadcast about something else.
[[nodiscard]] std::optional<Relayed> read_relayed(std::string_view broadcast);

}  // namespace autogate::mcp::downstream
