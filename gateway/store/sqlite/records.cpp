#include "gateway/store/sqlite/records.hpp"

#include <algorithm>
#include <atomic>

#include "gateway/store/background.hpp"
#include "gateway/store/listeners.hpp"
#include "gateway/store/sqlite/pool.hpp"
#include "gateway/store/times.hpp"
#include "mcp/log.hpp"

namespace autogate::store::sqlite {
namespace {

using namespace std::chrono_literals;
using Value = std::optional<std::string>;

constexpr auto longest_wait_for_lock = 5s;

// A process that opens the store alone reads the whole write-ahead log, so that has to stay short.
// Lasting processes see to it early, which leaves the job to a hook only where there is none.
constexpr int log_pages_for_lasting_process = 192;
constexpr int log_pages_for_any_process = 384;
constexpr auto lasting_age = 1s;

std::int64_t now_ms() { return unix_ms(time_now()); }

std::optional<std::int64_t> expiry(Lifetime lifetime) {
  return lifetime ? std::optional(unix_ms(time_now() + *lifetime)) : std::nullopt;
}

/// Above every name that starts with `prefix`: no UTF-8 text holds this byte.
std::string end_of(const std::string& prefix) { return prefix + '\xff'; }

Value read_record(Database& database, const std::string& key) {
  Rows rows = database.query("SELECT value FROM records WHERE key = ?1 AND ifnull(expires > ?2, 1)",
                             key, now_ms());
  return rows.next() ? Value(rows.bytes(0)) : std::nullopt;
}

void write_record(Database& database, const std::string& key, const std::string& value,
                  Lifetime lifetime) {
  database.run("REPLACE INTO records VALUES (?1, ?2, ?3)", key, expiry(lifetime), value);
}

void delete_record(Database& database, const std::string& key) {
  database.run("DELETE FROM records WHERE key = ?1", key);
}

bool list_exists(Database& database, const std::string& list) {
  return database.query("SELECT 1 FROM lists WHERE name = ?1 AND expires > ?2", list, now_ms())
      .next();
}

std::vector<Item> read_items(Database& database, const std::string& list, std::size_t most) {
  std::vector<Item> items;
  Rows rows =
      database.query("SELECT rank, value FROM items WHERE list = ?1 ORDER BY rank DESC LIMIT ?2",
                     list, static_cast<std::int64_t>(most));
  while (rows.next()) items.push_back({.rank = rows.number(0), .value = rows.bytes(1)});
  std::ranges::reverse(items);
  return items;
}

void add_items(Database& database, const Addition& addition) {
  const std::string& list = addition.list;
  if (!list_exists(database, list)) database.run("DELETE FROM items WHERE list = ?1", list);
  database.run("REPLACE INTO lists VALUES (?1, ?2)", list, expiry(addition.lifetime));
  for (const Item& item : addition.items) {
    database.run("INSERT OR IGNORE INTO items VALUES (?1, ?2, ?3)", list, item.rank, item.value);
  }
  database.run(
      "DELETE FROM items WHERE list = ?1 AND rank <= "
      "(SELECT rank FROM items WHERE list = ?1 ORDER BY rank DESC LIMIT 1 OFFSET ?2)",
      list, static_cast<std::int64_t>(addition.keep));
}

/// Takes a bounded share at a time, since it holds the write lock.
void delete_expired(Database& database) {
  const std::int64_t now = now_ms();
  database.run(
      "DELETE FROM records WHERE key IN (SELECT key FROM records WHERE expires <= ?1 LIMIT 2000)",
      now);
  std::vector<std::string> expired;
  for (Rows rows = database.query("SELECT name FROM lists WHERE expires <= ?1 LIMIT 500", now);
       rows.next();) {
    expired.push_back(rows.bytes(0));
  }
  for (const std::string& list : expired) {
    database.run("DELETE FROM items WHERE list = ?1", list);
    database.run("DELETE FROM lists WHERE name = ?1", list);
  }
}

class SqliteRecords final : public Records {
  /// Runs `work` on the caller's thread; a lock is waited for without holding that thread.
  template <typename Work>
  auto with_database(Work work) -> Task<std::invoke_result_t<Work, Database&>> {
    const mcp::Deadline deadline = mcp::Clock::now() + longest_wait_for_lock;
    for (int attempt = 0;; ++attempt) {
      try {
        const Pool::Lease database = pool_.borrow();
        co_return work(*database);
      } catch (const Busy&) {
        if (mcp::Clock::now() > deadline) throw;
      }
      co_await back_off(attempt);
    }
  }

 public:
  explicit SqliteRecords(const std::string& directory) : pool_(directory) {}

  Task<Value> get(std::string key) override {
    return with_database(
        [key = std::move(key)](Database& database) { return read_record(database, key); });
  }

  Task<> put(std::string key, std::string value, Lifetime lifetime) override {
    return with_database(
        [this, key = std::move(key), value = std::move(value), lifetime](Database& database) {
          write_record(database, key, value, lifetime);
          committed(database, key);
        });
  }

  Task<Value> take(std::string key) override {
    return with_database([this, key = std::move(key)](Database& database) {
      Value value;
      database.transact([&] {
        value = read_record(database, key);
        if (value) delete_record(database, key);
      });
      if (value) committed(database, key);
      return value;
    });
  }

  Task<bool> replace(std::string key, Value expected, Value value, Lifetime lifetime) override {
    return with_database([this, key = std::move(key), expected = std::move(expected),
                          value = std::move(value), lifetime](Database& database) {
      bool matches = false;
      database.transact([&] {
        matches = read_record(database, key) == expected;
        if (matches && value) write_record(database, key, *value, lifetime);
        if (matches && !value) delete_record(database, key);
      });
      if (matches) committed(database, key);
      return matches;
    });
  }

  Task<std::vector<std::pair<std::string, std::string>>> with_prefix(std::string prefix) override {
    return with_database([prefix = std::move(prefix)](Database& database) {
      const std::string end = end_of(prefix);
      Rows rows = database.query(
          "SELECT key, value FROM records WHERE key >= ?1 AND key < ?2 "
          "AND ifnull(expires > ?3, 1) ORDER BY key",
          prefix, end, now_ms());
      std::vector<std::pair<std::string, std::string>> found;
      while (rows.next()) found.emplace_back(rows.bytes(0), rows.bytes(1));
      return found;
    });
  }

  Task<long> count(std::string key, std::chrono::seconds lifetime) override {
    return with_database([this, key = std::move(key), lifetime](Database& database) {
      long count = 1;
      database.transact([&] {
        const Value before = read_record(database, key);
        if (!before) return write_record(database, key, "1", lifetime);
        count += std::strtol(before->c_str(), nullptr, 10);
        database.run("UPDATE records SET value = ?2 WHERE key = ?1", key, std::to_string(count));
      });
      tidy_if_due(database);
      return count;
    });
  }

  Task<> add(std::vector<Addition> additions) override {
    return with_database([this, additions = std::move(additions)](Database& database) {
      database.transact([&] {
        for (const Addition& addition : additions) add_items(database, addition);
      });
      tidy_if_due(database);
    });
  }

  Task<std::vector<Item>> items(std::string list, std::size_t most) override {
    return with_database([list = std::move(list), most](Database& database) {
      return list_exists(database, list) ? read_items(database, list, most) : std::vector<Item>();
    });
  }

  Task<LastItems> last_items(std::string prefix) override {
    return with_database([prefix = std::move(prefix)](Database& database) {
      const std::string end = end_of(prefix);
      Rows rows = database.query(
          "SELECT name FROM lists WHERE name >= ?1 AND name < ?2 AND expires > ?3 ORDER BY name",
          prefix, end, now_ms());
      LastItems found;
      while (rows.next()) {
        const std::string list = rows.bytes(0);
        for (Item& last : read_items(database, list, 1)) found.emplace_back(list, std::move(last));
      }
      return found;
    });
  }

  [[nodiscard]] std::optional<std::uint64_t> revision(std::string_view key) const override {
    const Revisions* revisions = pool_.revisions();
    return revisions == nullptr ? std::nullopt : std::optional(revisions->of(key));
  }

  [[nodiscard]] bool has_replicas() const override { return false; }

  Task<> broadcast(std::string message) override {
    listeners_.tell(message);
    co_return;
  }

  void listen(std::function<void(std::string)> listener) override {
    listeners_.add(std::move(listener));
  }

 private:
  void committed(Database& database, const std::string& key) {
    pool_.revisions()->changed(key);
    tidy_if_due(database);
  }

  void tidy_if_due(Database& database) {
    const bool lasting = mcp::Clock::now() - created_ > lasting_age;
    const int due = lasting ? log_pages_for_lasting_process : log_pages_for_any_process;
    if (database.take_log_pages() < due || tidying_.exchange(true)) return;
    mcp::post(background_.executor(), [this] {
      tidy();
      tidying_ = false;
    });
  }

  void tidy() {
    try {
      const Pool::Lease database = pool_.borrow();
      database->checkpoint();
      database->transact([&] {
        delete_expired(*database);
        // The first write to an emptied log waits for the disk, so it had better be this one.
        write_record(*database, "store:tidied", std::to_string(now_ms()), std::nullopt);
      });
      std::ignore = database->take_log_pages();
    } catch (const Busy&) {
      // The next write tries again.
    } catch (const Unavailable& error) {
      log::warn(error.what());
    }
  }

  Pool pool_;
  Listeners listeners_;
  const mcp::Clock::time_point created_ = mcp::Clock::now();
  std::atomic<bool> tidying_ = false;
  Background background_;
};

}  // namespace

std::shared_ptr<Records> open_records(const std::string& directory) {
  return std::make_shared<SqliteRecords>(directory);
}

}  // namespace autogate::store::sqlite
