#include <sys/resource.h>

#include "gateway/store/sqlite/database.hpp"
#include "tests/gateway/store/back_ends.hpp"

namespace autogate::store {
namespace {

class SqliteTest : public testing::Test {
 protected:
  [[nodiscard]] std::shared_ptr<Records> open() const {
    return sqlite::open_records(home.path("state"));
  }
  [[nodiscard]] sqlite::Database directly() const {
    return sqlite::Database(home.path("state/store.db"));
  }
  [[nodiscard]] std::int64_t number_from(const char* sql) const {
    sqlite::Database database = directly();
    sqlite::Rows rows = database.query(sql);
    rows.next();
    return rows.number(0);
  }

  test::Scratch home;
};

TEST_F(SqliteTest, OpensLazilyAndForTheOwnerAlone) {
  const auto records = open();
  EXPECT_FALSE(std::filesystem::exists(home.path("state")));
  await(records->put("key", "value", 60s));
  using std::filesystem::perms;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(home.path())) {
    EXPECT_EQ(entry.status().permissions() & ~perms::owner_all, perms::none) << entry.path();
  }
}

TEST_F(SqliteTest, RefusesANewerFormatAndLeavesItAlone) {
  await(open()->put("key", "value", 60s));
  directly().run_script("PRAGMA user_version = 2");
  EXPECT_THAT(complaint_of([&] { await(open()->take("key")); }), HasSubstr("newer autogate"));
  EXPECT_EQ(number_from("SELECT count(*) FROM records"), 1);
}

TEST_F(SqliteTest, NamesAFileThatIsNoDatabase) {
  const std::string path = home.write("state/store.db", std::string(5000, 'x'));
  EXPECT_THAT(complaint_of([&] { await(open()->get("key")); }), HasSubstr(path));
  EXPECT_EQ(home.read("state/store.db"), std::string(5000, 'x'));
}

TEST_F(SqliteTest, ManyProcessesOpenAndWriteAtOnce) {
  std::vector<pid_t> children(8);
  std::ranges::generate(children, [&] {
    return in_child([&] {
      const auto records = open();
      for (int turn = 0; turn < 20; ++turn) await(records->count("rate", 600s));
    });
  });
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);
  EXPECT_EQ(await(open()->count("rate", 600s)), 161);
}

TEST_F(SqliteTest, SurvivesKilledWriters) {
  for (int round = 0; round < 6; ++round) {
    const pid_t child = in_child([&] {
      const auto records = open();
      const std::string value(9000, 'v');
      for (std::int64_t rank = round * 1'000'000L;; ++rank) {
        await(records->add({{"a", {{rank, value}}, 5, 600s}, {"b", {{rank, value}}, 5, 600s}}));
      }
    });
    std::this_thread::sleep_for(round * 15ms);
    kill(child, SIGKILL);
    status_of(child);
    const auto records = open();
    EXPECT_TRUE(await(records->items("a", 9)) == await(records->items("b", 9)));
  }
  EXPECT_EQ(number_from("SELECT count(*) FROM pragma_integrity_check WHERE integrity_check = 'ok'"),
            1);
}

Task<> read_then_unlock(Records& records, sqlite::Database& holder,
                        std::optional<std::string>& seen) {
  seen = co_await records.get("key");
  holder.run("COMMIT");
}

TEST_F(SqliteTest, AWriteThatWaitsForTheLockHoldsUpNothing) {
  const auto records = open();
  await(records->put("key", "old", 60s));
  sqlite::Database holder = directly();
  holder.run("BEGIN IMMEDIATE");

  std::optional<std::string> seen;
  std::vector<Task<>> on_one_thread;
  on_one_thread.push_back(records->put("key", "new", 60s));
  on_one_thread.push_back(read_then_unlock(*records, holder, seen));
  await(mcp::all_of(std::move(on_one_thread)));
  EXPECT_EQ(seen, "old");
  EXPECT_EQ(await(records->get("key")), "new");
}

TEST_F(SqliteTest, ShortLivedProcessesKeepTheLogShortAndDeleteWhatExpired) {
  await(open()->put("gone", "v", 0s));
  await(open()->add({{"gone", {{1, "v"}}, 5, 0s}}));
  for (int rank = 0; rank < 60; ++rank) {
    await(open()->add({{"kept", {{rank, std::string(60'000, 'v')}}, 1, 600s}}));
  }
  EXPECT_LT(std::filesystem::file_size(home.path("state/store.db-wal")), 2'000'000U);
  EXPECT_EQ(number_from("SELECT count(*) FROM items"), 1);
  EXPECT_EQ(number_from("SELECT count(*) FROM records WHERE expires IS NOT NULL"), 0);
}

TEST_F(SqliteTest, RecoversFromAFullDisk) {
  const pid_t child = in_child([&] {
    const auto records = open();
    await(records->put("key", "before", 60s));
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit small{.rlim_cur = 200'000, .rlim_max = RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string large(900'000, 'x');
    if (complaint_of([&] { await(records->replace("key", "before", large, 60s)); }).empty())
      _exit(2);
    await(records->replace("key", "before", "after", 60s));
  });
  EXPECT_EQ(status_of(child), 0);
  EXPECT_EQ(await(open()->get("key")), "after");
}

TEST_F(SqliteTest, FollowsAStateDirectoryThatWasDeleted) {
  const auto running = open();
  await(running->put("key", "old", 60s));
  std::filesystem::remove_all(home.path("state"));
  await(running->put("key", "new", 60s));

  const auto before = running->revision("key");
  EXPECT_EQ(await(open()->take("key")), "new");
  EXPECT_NE(running->revision("key"), before);
}

}  // namespace
}  // namespace autogate::store
