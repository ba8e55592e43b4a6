#include "gateway/clients/user_words.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "gateway/clients/noticeboard.hpp"
#include "gateway/clients/tree.hpp"
#include "gateway/gate/gate.hpp"
#include "mcp/json.hpp"
#include "policy/review/redaction.hpp"
#include "policy/text.hpp"

namespace autogate::clients {
namespace {

/// Claude Code keeps a recurring task for a week.
constexpr std::chrono::hours prompt_lifetime{24 * 8};

std::string author_key(std::string_view text) {
  return "agent-wrote:" + label_of(policy::trim(text));
}

std::string held_key(const store::Conversation& conversation) {
  return "held-prompt:" + conversation.id;
}

/// Claude Code passes on what other agents and channels say in such an element.
bool holds_envelope(std::string_view text) {
  constexpr auto openings = std::to_array<std::string_view>(
      {"<task-notification>", "<teammate-message", "<cross-session-message", "<agent-message",
       "<channel source=", "<tick>"});
  return std::ranges::any_of(openings, [&](std::string_view opening) {
    return text.find(opening) != std::string_view::npos;
  });
}

std::string tail_of(const std::string& path) {
  constexpr std::uintmax_t most = std::uintmax_t{4} << 20U;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return "";
  std::string tail(std::min(size, most), '\0');
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(size - tail.size()));
  file.read(tail.data(), std::ssize(tail));
  return tail;
}

/// The `turnOrigin` of that prompt's row in a Claude Code transcript.
std::optional<std::string> turn_origin(const std::string& transcript, const std::string& id) {
  const std::string tail = tail_of(transcript);
  const std::vector<std::string_view> lines = policy::split(tail, '\n');
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    if (line->find(id) == std::string_view::npos) continue;
    const mcp::Result<mcp::Json> parsed = mcp::Json::parse(std::string(*line));
    const mcp::Object row = parsed ? mcp::Object(*parsed) : mcp::Object();
    auto origin = row.string_at("turnOrigin");
    if (origin && row.string_at("promptId") == id) return origin;
  }
  return std::nullopt;
}

}  // namespace

UserWords::UserWords(std::shared_ptr<store::Store> store, std::string conversation)
    : store_(std::move(store)),
      conversation_{std::string(gate::local_principal), std::move(conversation)} {}

Task<> UserWords::note_agents_own(std::string text) {
  co_await store_->records->put(author_key(text), conversation_.id, prompt_lifetime);
}

Task<std::optional<std::string>> UserWords::author_of(std::string text) {
  co_return co_await store_->records->get(author_key(text));
}

Task<> UserWords::add(Prompt prompt) {
  const std::string text = policy::redact(prompt.text);
  if (!prompt.is_doubtful) {
    co_return co_await store_->conversations.add_user_message(conversation_, text);
  }
  co_await settle();
  const auto author = co_await author_of(prompt.text);
  const json::object held{{"text", text},
                          {"id", prompt.id},
                          {"transcript", prompt.transcript},
                          {"suspect", author || holds_envelope(text)}};
  co_await store_->records->put(held_key(conversation_), json::serialize(held), prompt_lifetime);
}

Task<> UserWords::settle() {
  const auto record = co_await store_->records->get(held_key(conversation_));
  if (!record) co_return;
  const json::value held = json::parse(*record);
  const auto origin = turn_origin(text_at(held, "transcript"), text_at(held, "id"));
  // What is typed in the middle of a turn has no row of its own, and may be "stop".
  const bool by_person =
      origin ? origin == "human" || origin == "sdk" : member(held, "suspect") == json::value(false);
  // It is added before it is cleared, so that a call made at the same time is not judged without
  // it.
  if (by_person)
    co_await store_->conversations.add_user_message(conversation_, text_at(held, "text"));
  co_await store_->records->replace(held_key(conversation_), record, std::nullopt, std::nullopt);
}

}  // namespace autogate::clients
