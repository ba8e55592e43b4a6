#include "gateway/store/redis/records.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "gateway/store/listeners.hpp"
#include "gateway/store/redis/link.hpp"
#include "gateway/store/revisions.hpp"
#include "mcp/crypto.hpp"

namespace autogate::store::redis {
namespace {

using Value = std::optional<std::string>;

constexpr std::string_view record_space = "autogate:record:";
constexpr std::string_view list_space = "autogate:list:";
/// Records whose deletion is what keeps a call from running twice.
constexpr std::array<std::string_view, 2> single_use_families{"approval:", "edge/request-state:"};
/// A list is a sorted set of `RANK VALUE` with equal scores: a score could not hold a whole rank.
constexpr std::size_t rank_digits = 19;

// Gives the store's format. A server that has restarted or taken over may hold older data, in which
// what has since been spent is back, so the records that match the further arguments are deleted.
constexpr const char* greeting_script = R"(
  redis.call('SET', KEYS[1], ARGV[1], 'NX')
  local format = tonumber(redis.call('GET', KEYS[1]))
  local info = redis.pcall('INFO', 'server')
  local run = type(info) == 'string' and string.match(info, 'run_id:(%x+)')
  if format > tonumber(ARGV[1]) or not run or redis.call('GET', KEYS[2]) == run then
    return format
  end
  for at = 2, #ARGV do
    local cursor = '0'
    repeat
      local page = redis.call('SCAN', cursor, 'MATCH', ARGV[at], 'COUNT', 1000)
      for _, key in ipairs(page[2]) do redis.call('DEL', key) end
      cursor = page[1]
    until cursor == '0'
  end
  redis.call('SET', KEYS[2], run)
  return format)";

// What the scripts that change a record start with. They get the channel, the notice of
// the change, the record's lifetime (0 for none), and then their own arguments.
constexpr const char* change_prelude = R"(
  local function write(value)
    if not value then redis.call('DEL', KEYS[1])
    elseif ARGV[3] == '0' then redis.call('SET', KEYS[1], value)
    else redis.call('SET', KEYS[1], value, 'PX', ARGV[3]) end
    redis.call('PUBLISH', ARGV[1], ARGV[2])
  end
)";
constexpr const char* put_script = "write(ARGV[4])";
constexpr const char* take_script = R"(
  local value = redis.call('GET', KEYS[1])
  if value then write(false) end
  return value)";
constexpr const char* replace_script = R"(
  if redis.call('GET', KEYS[1]) ~= (ARGV[4] == 'some' and ARGV[5]) then return 0 end
  write(ARGV[6] == 'some' and ARGV[7])
  return 1)";

constexpr const char* count_script = R"(
  local count = redis.call('INCR', KEYS[1])
  if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
  return count)";

// For each list: how many to keep, its lifetime, the number of items, and the items.
constexpr const char* add_script = R"(
  local at = 1
  for _, list in ipairs(KEYS) do
    local last = at + 2 + ARGV[at + 2]
    for item = at + 3, last do redis.call('ZADD', list, 0, ARGV[item]) end
    redis.call('ZREMRANGEBYRANK', list, 0, -1 - ARGV[at])
    redis.call('PEXPIRE', list, ARGV[at + 1])
    at = last + 1
  end)";

constexpr const char* values_script = R"(
  local found = {}
  for at, key in ipairs(KEYS) do found[at] = redis.call('GET', key) end
  return found)";
constexpr const char* last_items_script = R"(
  local found = {}
  for at, key in ipairs(KEYS) do found[at] = redis.call('ZRANGE', key, -1, -1)[1] or false end
  return found)";

Command script(std::string source, const Command& keys, Command arguments) {
  Command command{"EVAL", std::move(source), std::to_string(keys.size())};
  std::ranges::copy(keys, std::back_inserter(command));
  std::ranges::move(arguments, std::back_inserter(command));
  return command;
}

std::string named(std::string_view space, const std::string& name) {
  return std::string(space) + name;
}

std::string in_milliseconds(Lifetime lifetime) {
  if (!lifetime) return "0";
  return std::to_string(std::max<std::int64_t>(std::chrono::milliseconds(*lifetime).count(), 1));
}

std::string pattern_for(const std::string& prefix) {
  std::string pattern;
  for (const char letter : prefix) pattern.append(1, '\\').append(1, letter);
  return pattern + '*';
}

Value value_of(Reply reply) {
  return reply.type == Reply::Type::text ? Value(std::move(reply.text)) : std::nullopt;
}

std::string member_of(const Item& item) {
  const std::string rank = std::to_string(item.rank);
  return std::string(rank_digits - rank.size(), '0') + rank + item.value;
}

Item item_of(const std::string& member) {
  const std::string rank = member.substr(0, rank_digits);
  return {.rank = std::strtoll(rank.c_str(), nullptr, 10), .value = member.substr(rank.size())};
}

class RedisRecords final : public Records {
 public:
  RedisRecords(const mcp::Result<Address>& address, const std::string& ca_file)
      // Channels, unlike keys, are common to all of a server's databases.
      : channel_("autogate:" + (address ? address->database : "")),
        commands_(background_, address, ca_file, commanding()),
        subscription_(background_, address, ca_file, subscribing()) {}

  Task<Value> get(std::string key) override {
    Command command{"GET", named(record_space, key)};
    Reply reply = co_await send(std::move(command));
    co_return value_of(std::move(reply));
  }

  Task<> put(std::string key, std::string value, Lifetime lifetime) override {
    Command arguments{std::move(value)};
    co_await change(put_script, std::move(key), lifetime, std::move(arguments));
  }

  Task<Value> take(std::string key) override {
    Reply reply = co_await change(take_script, std::move(key), std::nullopt, Command());
    co_return value_of(std::move(reply));
  }

  Task<bool> replace(std::string key, Value expected, Value value, Lifetime lifetime) override {
    Command arguments;
    for (Value* text : {&expected, &value}) {
      arguments.emplace_back(*text ? "some" : "none");
      arguments.push_back(std::move(*text).value_or(""));
    }
    const Reply reply =
        co_await change(replace_script, std::move(key), lifetime, std::move(arguments));
    co_return reply.number == 1;
  }

  Task<std::vector<std::pair<std::string, std::string>>> with_prefix(std::string prefix) override {
    return scan(record_space, std::move(prefix), values_script);
  }

  Task<long> count(std::string key, std::chrono::seconds lifetime) override {
    Command command = script(count_script, {named(record_space, key)}, {in_milliseconds(lifetime)});
    const Reply reply = co_await send(std::move(command));
    co_return reply.number;
  }

  Task<> add(std::vector<Addition> additions) override {
    Command lists;
    Command arguments;
    for (const Addition& addition : additions) {
      lists.push_back(named(list_space, addition.list));
      arguments.push_back(std::to_string(addition.keep));
      arguments.push_back(in_milliseconds(addition.lifetime));
      arguments.push_back(std::to_string(addition.items.size()));
      std::ranges::transform(addition.items, std::back_inserter(arguments), member_of);
    }
    Command command = script(add_script, lists, std::move(arguments));
    co_await send(std::move(command));
  }

  Task<std::vector<Item>> items(std::string list, std::size_t most) override {
    Command command{"ZRANGE", named(list_space, list), "-" + std::to_string(most), "-1"};
    const Reply reply = co_await send(std::move(command));
    std::vector<Item> found;
    std::ranges::transform(reply.elements, std::back_inserter(found), item_of, &Reply::text);
    co_return found;
  }

  Task<LastItems> last_items(std::string prefix) override {
    const auto members = co_await scan(list_space, std::move(prefix), last_items_script);
    LastItems found;
    found.reserve(members.size());
    for (const auto& [list, member] : members) found.emplace_back(list, item_of(member));
    co_return found;
  }

  [[nodiscard]] std::optional<std::uint64_t> revision(std::string_view key) const override {
    if (!subscription_.is_up() || !commands_.is_up()) return std::nullopt;
    return revisions_.of(key);
  }

  [[nodiscard]] bool has_replicas() const override { return true; }

  Task<> broadcast(std::string message) override {
    // This replica's listeners hear it even while Redis is away.
    listeners_.tell(message);
    Command command{"PUBLISH", channel_, sender_ + message};
    co_await send(std::move(command));
  }

  void listen(std::function<void(std::string)> listener) override {
    listeners_.add(std::move(listener));
    subscription_.start();
  }

 private:
  static Link::Role commanding() {
    Command arguments{std::to_string(store_format)};
    for (const std::string_view family : single_use_families) {
      arguments.push_back(pattern_for(named(record_space, std::string(family))));
    }
    return {.greeting = script(greeting_script, {"autogate:format", "autogate:run"}, arguments),
            .greeted = [](const Reply& format) {
              if (format.number > store_format) throw newer_format("its store", format.number);
            }};
  }

  Link::Role subscribing() {
    return {.greeting = {"SUBSCRIBE", channel_},
            .greeted = [this](const Reply&) { revisions_.everything_changed(); },
            .notified = [this](const std::string& message) { hear(message); }};
  }

  Task<Reply> send(Command command) {
    subscription_.start();
    return commands_.send(std::move(command));
  }

  Task<Reply> change(const char* source, std::string key, Lifetime lifetime, Command own) {
    Command arguments{channel_, change_mark + key, in_milliseconds(lifetime)};
    std::ranges::move(own, std::back_inserter(arguments));
    Command command = script(std::string(change_prelude) + source, {named(record_space, key)},
                             std::move(arguments));
    Reply reply = co_await send(std::move(command));
    revisions_.changed(key);  // Its own notice may come too late for the caller's next read.
    co_return reply;
  }

  /// The names in `space` that start with `prefix`, each with what `reading` finds under it.
  Task<std::vector<std::pair<std::string, std::string>>> scan(std::string_view space,
                                                              std::string prefix,
                                                              const char* reading) {
    std::map<std::string, std::string> found;
    Command step{"SCAN", "0", "MATCH", pattern_for(named(space, prefix)), "COUNT", "1000"};
    do {
      const Reply page = co_await send(step);
      step[1] = page.elements.at(0).text;
      Command keys;
      std::ranges::transform(page.elements.at(1).elements, std::back_inserter(keys), &Reply::text);
      if (keys.empty()) continue;

      Command read = script(reading, keys, {});
      Reply values = co_await send(std::move(read));
      for (std::size_t at = 0; at < keys.size(); ++at) {
        Value value = value_of(std::move(values.elements.at(at)));
        if (value) found[keys[at].substr(space.size())] = std::move(*value);
      }
    } while (step[1] != "0");
    co_return std::vector<std::pair<std::string, std::string>>(
        std::make_move_iterator(found.begin()), std::make_move_iterator(found.end()));
  }

  /// A message is `=KEY` for a change, or `SENDER TEXT` for a broadcast.
  void hear(const std::string& message) {
    if (message.starts_with(change_mark)) {
      revisions_.changed(std::string_view(message).substr(1));
    } else if (!message.starts_with(sender_)) {
      listeners_.tell(message.substr(message.find(' ') + 1));
    }
  }

  static constexpr char change_mark = '=';

  const std::string channel_;
  const std::string sender_ = mcp::to_hex(mcp::random_bytes(8)) + ' ';
  Revisions revisions_;
  Listeners listeners_;
  Link commands_;
  Link subscription_;
  Background background_;
};

}  // namespace

std::shared_ptr<Records> open_records(const std::string& url, const std::string& ca_file) {
  return std::make_shared<RedisRecords>(Address::parse(url), ca_file);
}

}  // namespace autogate::store::redis
