#include "mcp/downstream/session_records.hpp"

#include "mcp/crypto.hpp"

namespace autogate::mcp::downstream {
namespace {

constexpr std::string_view relay_prefix = "session ";
// Stands in for a record, so that a replica that missed the end does not restore it.
constexpr std::string_view ended_marker = R"({"format":1,"ended":true})";

std::string session_key(std::string_view id) { return "session:" + to_hex(sha256(id)); }

/// Outlasts the idle limit, since a record is renewed only now and then.
std::chrono::seconds record_lifetime(const Edge& edge) {
  return edge.limits.idle_session * 3 / 2 + std::chrono::seconds(1);
}

}  // namespace

Task<> save_record(std::shared_ptr<const Edge> edge, SessionRecord record) {
  const Client& client = record.client;
  Object fields;
  fields.set("format", Json::number(1));
  fields.set("transport", Json::string(record.transport == Transport::legacy ? "sse" : "http"));
  fields.set("principal", Json::string(client.principal));
  fields.set("endpoint", Json::string(client.endpoint));
  fields.set("protocolVersion", Json::string(client.profile.version));
  fields.set("clientInfo", client.profile.info);
  fields.set("capabilities", client.profile.capabilities);
  std::string text(fields.to_json().text());
  co_await edge->shared->put(session_key(client.session), std::move(text), record_lifetime(*edge));
}

Task<std::optional<SessionRecord>> load_record(std::shared_ptr<const Edge> edge, std::string id) {
  const std::optional<std::string> text = co_await edge->shared->get(session_key(id));
  const Result<Json> json = Json::parse(text.value_or(""));
  Object fields = json ? Object(*json) : Object();
  const std::optional<std::string> principal = fields.string_at("principal");
  if (!principal) co_return std::nullopt;

  SessionRecord record;
  if (fields.string_at("transport") == "sse") record.transport = Transport::legacy;
  record.client.principal = *principal;
  record.client.endpoint = fields.string_at("endpoint").value_or("");
  record.client.session = std::move(id);
  record.client.profile.version = fields.string_at("protocolVersion").value_or("");
  record.client.profile.info = fields.take("clientInfo").value_or(Json());
  record.client.profile.capabilities = fields.take("capabilities").value_or(Json());
  co_return record;
}

Task<bool> renew_record(std::shared_ptr<const Edge> edge, SessionRecord record) {
  const auto text = co_await edge->shared->get(session_key(record.client.session));
  if (text == ended_marker) co_return false;
  co_await save_record(edge, std::move(record));
  co_return true;
}

Task<> end_record(std::shared_ptr<const Edge> edge, std::string id) {
  co_await edge->shared->put(session_key(id), std::string(ended_marker), record_lifetime(*edge));
  co_await relay(edge, id, std::string());
}

Task<> relay(std::shared_ptr<const Edge> edge, std::string session, std::string packet) {
  std::string message = std::string(relay_prefix).append(session).append(" ").append(packet);
  co_await edge->shared->broadcast(std::move(message));
}

std::optional<Relayed> read_relayed(std::string_view broadcast) {
  if (!broadcast.starts_with(relay_prefix)) return std::nullopt;
  broadcast.remove_prefix(relay_prefix.size());
  const std::size_t gap = broadcast.find(' ');
  if (gap == std::string_view::npos) return std::nullopt;
  return Relayed{std::string(broadcast.substr(0, gap)), std::string(broadcast.substr(gap + 1))};
}

}  // namespace autogate::mcp::downstream
