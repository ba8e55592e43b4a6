#include "gateway/store/conversations.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "gateway/store/call_batch.hpp"
#include "gateway/store/conversation_keys.hpp"
#include "gateway/store/json_lines.hpp"
#include "gateway/store/state_cache.hpp"
#include "gateway/store/stored_object.hpp"
#include "mcp/log.hpp"
#include "mcp/platform.hpp"

namespace autogate::store {
namespace {

/// Expiry changes no revision, and neither does a writer that is killed just after its commit.
constexpr std::chrono::seconds longest_trust_in_cache(10);
/// A state in use is written again this often, so that a long conversation keeps its mode.
constexpr std::chrono::days state_renewal(1);
constexpr std::chrono::seconds longest_update(10);

struct StoredState {
  ConversationState state;
  Time written;
};

std::string encode_state(const ConversationState& state) {
  std::string text;
  ObjectWriter object(text);
  if (state.mode) object.text("mode", name_of(*state.mode));
  object.number("consecutiveBlock", state.denials.consecutive_block);
  object.number("consecutiveUnavailable", state.denials.consecutive_unavailable);
  object.number("totalBlock", state.denials.total_block);
  object.number("totalUnavailable", state.denials.total_unavailable);
  object.text("blockedFingerprint", state.denials.blocked_fingerprint);
  object.text("blockReason", state.denials.block_reason);
  object.number("lastUnavailable", state.denials.last_unavailable_ms);
  object.number("written", unix_ms(time_now()));
  object.close();
  return text;
}

StoredState decode_state(const std::optional<std::string>& text) {
  if (!text) return {.written = time_now()};
  const StoredObject object(*text);
  const auto count = [&](std::string_view key) { return static_cast<int>(object.number(key)); };
  return {.state = {.mode = policy::mode_named(object.text("mode")),
                    .denials = {.consecutive_block = count("consecutiveBlock"),
                                .consecutive_unavailable = count("consecutiveUnavailable"),
                                .total_block = count("totalBlock"),
                                .total_unavailable = count("totalUnavailable"),
                                .blocked_fingerprint = object.text("blockedFingerprint"),
                                .block_reason = object.text("blockReason"),
                                .last_unavailable_ms = object.number("lastUnavailable")}},
          .written = from_unix_ms(object.number("written"))};
}

Task<ConversationState> read_state(Records& records, std::string key, Lifetime lifetime) {
  std::optional<std::string> text = co_await records.get(key);
  StoredState stored = decode_state(text);
  if (time_now() - stored.written > state_renewal) {
    std::optional<std::string> renewed = encode_state(stored.state);
    co_await records.replace(key, std::move(text), std::move(renewed), lifetime);
  }
  co_return std::move(stored.state);
}

std::vector<policy::Event> in_order(std::vector<Item> messages, const std::vector<Item>& calls) {
  // Calls that run side by side can each have added the message that they carried.
  const auto repeats = std::ranges::unique(messages, {}, &Item::value);
  messages.erase(repeats.begin(), repeats.end());

  std::vector<policy::Event> events;
  auto call = calls.begin();
  for (Item& message : messages) {
    for (; call != calls.end() && call->rank < message.rank; ++call) {
      events.push_back(decode_call(call->value));
    }
    events.push_back({.type = policy::Event::Type::user_message, .text = std::move(message.value)});
  }
  for (; call != calls.end(); ++call) events.push_back(decode_call(call->value));
  return events;
}

std::vector<Item> newest_calls(std::vector<Item> calls, std::vector<Item> more) {
  std::ranges::move(more, std::back_inserter(calls));
  std::ranges::sort(calls, {}, &Item::rank);
  calls.erase(std::unique(calls.begin(), calls.end()), calls.end());
  if (calls.size() > policy::events_kept) {
    calls.erase(calls.begin(), calls.end() - policy::events_kept);
  }
  return calls;
}

/// `process` is `PID STARTED`.
std::string name_of_process(const mcp::platform::ProcessInfo& process) {
  return std::to_string(process.pid) + ' ' + std::to_string(process.started);
}

bool is_alive(const std::string& process) {
  char* rest = nullptr;
  const auto pid = static_cast<int>(std::strtol(process.c_str(), &rest, 10));
  return mcp::platform::is_running(pid, std::strtoull(rest, nullptr, 10));
}

}  // namespace

Conversations::Conversations(std::shared_ptr<Records> records)
    : records_(std::move(records)),
      states_(std::make_unique<StateCache>()),
      batch_(std::make_unique<CallBatch>(*records_)) {}

Conversations::~Conversations() {
  try {
    if (!batch_->empty()) mcp::run_to_end(batch_->write());
  } catch (const std::exception& error) {
    log::warn(std::string("the last calls were not added to their conversation: ") + error.what());
  }
}

Task<ConversationState> Conversations::state(Conversation conversation) {
  const std::string key = key_of(family::state, conversation);
  const std::optional<std::uint64_t> revision = records_->revision(key);
  const mcp::Clock::time_point now = mcp::Clock::now();
  std::optional<KnownState> known = states_->find(key);
  if (known && revision && known->revision == revision &&
      now - known->read_at < longest_trust_in_cache) {
    co_return std::move(known->state);
  }
  try {
    ConversationState state = co_await read_state(*records_, key, lifetime_of(conversation));
    states_->keep(key, {.state = state, .revision = revision, .read_at = now});
    co_return state;
  } catch (const Unavailable&) {
    const std::optional<std::uint64_t> latest = records_->revision(key);
    if (known && (!latest || latest == known->revision)) co_return std::move(known->state);
    if (conversation.transient) co_return ConversationState();
    throw;
  }
}

Task<ConversationState> Conversations::update(Conversation conversation,
                                              std::function<void(ConversationState&)> change) {
  const std::string key = key_of(family::state, conversation);
  const mcp::Deadline deadline = mcp::Clock::now() + longest_update;
  for (int attempt = 0; mcp::Clock::now() < deadline; ++attempt) {
    std::optional<std::string> text = co_await records_->get(key);
    const ConversationState before = decode_state(text).state;
    ConversationState after = before;
    change(after);
    if (conversation.transient) after.mode.reset();
    if (after == before) co_return after;

    std::optional<std::string> changed = encode_state(after);
    const Lifetime lifetime = lifetime_of(conversation);
    if (co_await records_->replace(key, std::move(text), std::move(changed), lifetime)) {
      states_->keep(key, {.state = after});
      co_return after;
    }
    co_await back_off(attempt);
  }
  throw Unavailable("too many calls are changing this conversation at once");
}

Task<std::vector<policy::Event>> Conversations::history(Conversation conversation) {
  std::vector<Item> unwritten = batch_->unwritten(conversation);
  std::vector<Item> calls =
      co_await records_->items(key_of(family::calls, conversation), policy::events_kept);
  std::vector<Item> messages;
  if (!conversation.transient) {
    messages =
        co_await records_->items(key_of(family::messages, conversation), policy::events_kept);
  }
  co_return in_order(std::move(messages), newest_calls(std::move(calls), std::move(unwritten)));
}

Task<> Conversations::add_user_message(Conversation conversation, std::string text) {
  if (conversation.transient) co_return;
  const std::string list = key_of(family::messages, conversation);
  std::int64_t rank = next_rank();
  const std::vector<Item> latest = co_await records_->items(list, 1);
  if (!latest.empty()) {
    if (latest[0].value == text) co_return;
    rank = std::max(rank, latest[0].rank + 1);  // Whatever the clocks say, this one is the latest.
  }
  std::vector<Addition> additions{
      {list, {{rank, std::move(text)}}, policy::events_kept, lifetime_of(conversation)}};
  co_await records_->add(std::move(additions));
}

void Conversations::add_call(const Conversation& conversation, policy::Event call) {
  batch_->add(conversation, std::move(call));
}

Task<> Conversations::flush() { return batch_->write(); }

Task<> Conversations::note_hooked(const mcp::platform::ProcessInfo& gateway) {
  return records_->put(std::string(family::hooked) + name_of_process(gateway), "", lifetime_of({}));
}

Task<> Conversations::announce(const Conversation& conversation,
                               const mcp::platform::ProcessInfo& process) {
  const Item mark{next_rank(), name_of_process(process)};
  return records_->add(
      {{key_of(family::process, conversation), {mark}, 1, lifetime_of(conversation)}});
}

Task<std::vector<ConversationSummary>> Conversations::list() {
  std::map<std::string, ConversationSummary> summaries;
  const auto note = [&summaries](const std::string& key, const Item& item) -> auto& {
    ConversationSummary& summary = summaries[key.substr(key.find(':'))];
    summary.conversation = conversation_in(key).value_or(Conversation{.transient = true});
    summary.last_active = std::max(summary.last_active, from_unix_ms(item.rank / 1'000'000));
    summary.running = time_now() - summary.last_active < std::chrono::hours(1);
    return summary;
  };
  const LastItems calls = co_await records_->last_items(std::string(family::calls));
  const LastItems messages = co_await records_->last_items(std::string(family::messages));
  LastItems marks = co_await records_->last_items(std::string(family::process));
  for (const auto& [key, call] : calls) note(key, call).last_tool = decode_call(call.value).tool;
  for (const auto& [key, message] : messages) note(key, message).last_message = message.value;

  std::ranges::sort(marks, std::greater(), [](const auto& mark) { return mark.second.rank; });
  std::set<std::string> processes;
  for (const auto& [key, mark] : marks) {
    ConversationSummary& summary = note(key, mark);
    const bool is_latest = processes.insert(mark.value).second;
    // With replicas, the process may be on another machine.
    summary.running =
        is_latest && (records_->has_replicas() ? summary.running : is_alive(mark.value));
    if (summary.running && summary.last_tool.empty() && summary.last_message.empty()) {
      const auto hooked = co_await records_->get(std::string(family::hooked) + mark.value);
      summary.running = !hooked;
    }
  }

  std::vector<ConversationSummary> all;
  for (auto& [key, summary] : summaries) {
    if (!summary.conversation.transient) all.push_back(std::move(summary));
  }
  std::ranges::sort(all, std::greater(), &ConversationSummary::last_active);
  co_return all;
}

}  // namespace autogate::store
