#include "gateway/store/call_batch.hpp"

#include "gateway/store/conversation_keys.hpp"
#include "mcp/log.hpp"

namespace autogate::store {
namespace {

constexpr std::chrono::milliseconds batch_delay(25);
constexpr std::chrono::milliseconds batch_retry_delay(250);

// Reached only while the store is away. Beyond them, a new call displaces its conversation's
// oldest.
constexpr std::size_t most_batched_bytes = std::size_t{16} << 20U;
constexpr std::size_t most_batched_conversations = 16'384;

}  // namespace

std::size_t CallBatch::RankedCall::bytes() const {
  return sizeof(RankedCall) + event.tool.size() + event.text.size();
}

std::vector<Item> CallBatch::Backlog::items() const {
  std::vector<Item> items;
  items.reserve(calls.size());
  for (const RankedCall& call : calls) items.push_back({call.rank, encode_call(call.event)});
  return items;
}

void CallBatch::add(const Conversation& conversation, policy::Event call) {
  std::string list = key_of(family::calls, conversation);
  const std::lock_guard lock(mutex_);
  if (backlogs_.size() >= most_batched_conversations && !backlogs_.contains(list)) return;
  Backlog& backlog = backlogs_[std::move(list)];
  backlog.lifetime = lifetime_of(conversation);
  bytes_ += backlog.calls.emplace_back(RankedCall{next_rank(), std::move(call)}).bytes();
  if (backlog.calls.size() > policy::events_kept || bytes_ > most_batched_bytes) {
    drop_oldest(backlog);
  }
  if (!std::exchange(scheduled_, true)) schedule(batch_delay);
}

std::vector<Item> CallBatch::unwritten(const Conversation& conversation) {
  const std::lock_guard lock(mutex_);
  const auto found = backlogs_.find(key_of(family::calls, conversation));
  return found == backlogs_.end() ? std::vector<Item>() : found->second.items();
}

bool CallBatch::empty() {
  const std::lock_guard lock(mutex_);
  return backlogs_.empty();
}

Task<> CallBatch::write() {
  std::vector<Addition> additions;
  std::unique_lock lock(mutex_);
  const std::int64_t written_below = next_rank();
  for (const auto& [list, backlog] : backlogs_) {
    if (backlog.calls.empty()) continue;
    additions.push_back({list, backlog.items(), policy::events_kept, backlog.lifetime});
  }
  lock.unlock();
  if (!additions.empty()) co_await records_.add(std::move(additions));

  lock.lock();
  for (auto& [list, backlog] : backlogs_) {
    while (!backlog.calls.empty() && backlog.calls.front().rank < written_below) {
      drop_oldest(backlog);
    }
  }
  std::erase_if(backlogs_, [](const auto& entry) { return entry.second.calls.empty(); });
}

void CallBatch::drop_oldest(Backlog& backlog) {
  bytes_ -= backlog.calls.front().bytes();
  backlog.calls.pop_front();
}

void CallBatch::schedule(mcp::Clock::duration delay) {
  background_.after(delay, [this, executor = background_.executor()] {
    mcp::spawn(executor, write_on_schedule());
  });
}

Task<> CallBatch::write_on_schedule() {
  const mcp::Deadline next = mcp::Clock::now() + batch_delay;
  try {
    co_await write();
    failing_ = false;
  } catch (const Unavailable& error) {
    if (!std::exchange(failing_, true)) {
      log::warn(std::string("recent calls are kept in memory for now: ") + error.what());
    }
  }
  const std::lock_guard lock(mutex_);
  scheduled_ = !backlogs_.empty();
  if (scheduled_) schedule(failing_ ? batch_retry_delay : next - mcp::Clock::now());
}

}  // namespace autogate::store
