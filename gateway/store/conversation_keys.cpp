#include "gateway/store/conversation_keys.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>

#include "gateway/store/times.hpp"

namespace autogate::store {
namespace {

/// `FLAG LENGTH : FIRST SECOND`, which no choice of the two texts makes ambiguous.
struct Pair {
  char flag = 0;
  std::string_view first;
  std::string_view second;
};

std::string pack(std::string_view prefix, const Pair& pair) {
  std::string packed;
  packed.reserve(prefix.size() + pair.first.size() + pair.second.size() + 8);
  packed.append(prefix).append(1, pair.flag).append(std::to_string(pair.first.size()));
  packed.append(1, ':').append(pair.first).append(pair.second);
  return packed;
}

std::optional<Pair> unpack(std::string_view packed) {
  const std::size_t colon = packed.find(':', 1);
  if (colon == std::string_view::npos) return std::nullopt;
  std::size_t length = 0;
  std::from_chars(packed.data() + 1, packed.data() + colon, length);
  const std::string_view both = packed.substr(colon + 1);
  if (length > both.size()) return std::nullopt;
  return Pair{packed[0], both.substr(0, length), both.substr(length)};
}

}  // namespace

std::string key_of(std::string_view family, const Conversation& conversation) {
  return pack(family,
              {conversation.transient ? 't' : 'c', conversation.principal, conversation.id});
}

std::optional<Conversation> conversation_in(std::string_view key) {
  const std::optional<Pair> pair = unpack(key.substr(key.find(':') + 1));
  if (!pair) return std::nullopt;
  return Conversation{.principal = std::string(pair->first),
                      .id = std::string(pair->second),
                      .transient = pair->flag == 't'};
}

std::chrono::seconds lifetime_of(const Conversation& conversation) {
  if (conversation.transient) return std::chrono::minutes(15);
  return std::chrono::days(7);
}

std::int64_t next_rank() {
  static std::atomic<std::int64_t> last = 0;
  const std::int64_t now = std::chrono::nanoseconds(time_now().time_since_epoch()).count();
  std::int64_t before = last;
  while (!last.compare_exchange_weak(before, std::max(now, before + 1))) {
  }
  return std::max(now, before + 1);
}

std::string encode_call(const policy::Event& call) {
  return pack("", {call.refused ? '-' : '+', call.tool, call.text});
}

policy::Event decode_call(std::string_view stored) {
  const Pair pair = unpack(stored).value_or(Pair{});
  return {.type = policy::Event::Type::tool_call,
          .tool = std::string(pair.first),
          .text = std::string(pair.second),
          .refused = pair.flag == '-'};
}

}  // namespace autogate::store
