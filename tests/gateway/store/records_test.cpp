#include <atomic>
#include <set>

#include "tests/gateway/store/back_ends.hpp"

namespace autogate::store {
namespace {

using testing::Pair;

class RecordsTest : public OnEachBackEnd {};
ON_EACH_BACK_END(RecordsTest);

TEST_P(RecordsTest, KeepsAnyBytes) {
  const auto records = open();
  const std::string odd("a\0\xff\r\n*%s", 8);
  const std::string large(3'000'000, 'x');
  await(records->put(odd, odd, std::nullopt));
  await(records->put("empty", "", 60s));
  await(records->put("large", large, 60s));

  const auto other = open();
  EXPECT_EQ(await(other->get(odd)), odd);
  EXPECT_EQ(await(other->get("empty")), "");
  EXPECT_TRUE(await(other->get("large")) == large);
  EXPECT_EQ(await(other->get("a")), std::nullopt);
}

TEST_P(RecordsTest, ReplacesOnlyWhatIsExpected) {
  const auto records = open();
  EXPECT_FALSE(await(records->replace("key", "", "one", 60s)));
  EXPECT_TRUE(await(records->replace("key", std::nullopt, "", 60s)));
  EXPECT_FALSE(await(records->replace("key", std::nullopt, "two", 60s)));
  EXPECT_TRUE(await(records->replace("key", "", "two", std::nullopt)));
  EXPECT_FALSE(await(records->replace("key", "one", std::nullopt, std::nullopt)));
  EXPECT_EQ(await(records->get("key")), "two");
  EXPECT_TRUE(await(records->replace("key", "two", std::nullopt, std::nullopt)));
  EXPECT_EQ(await(records->get("key")), std::nullopt);
}

TEST_P(RecordsTest, GivesARecordToOneTaker) {
  await(open()->put("ticket", "once", 60s));
  std::atomic<int> taken = 0;
  on_threads(6, [&](int) { taken += await(open()->take("ticket")) == "once" ? 1 : 0; });
  EXPECT_EQ(taken, 1);
}

TEST_P(RecordsTest, CountsEachOnce) {
  const std::array replicas{open(), open()};
  std::array<std::vector<long>, 4> seen;
  on_threads(4, [&](int thread) {
    for (int turn = 0; turn < 25; ++turn) {
      seen.at(thread).push_back(await(replicas.at(thread % 2)->count("rate", 600s)));
    }
  });
  std::set<long> counts;
  for (const auto& own : seen) counts.insert(own.begin(), own.end());
  EXPECT_EQ(counts.size(), 100U);
  EXPECT_EQ(*counts.rbegin(), 100);
}

TEST_P(RecordsTest, TakesAPrefixLiterally) {
  const auto records = open();
  for (const char* key : {"a*[:2", "a*[:1", "ab[:3", "a*[;"}) await(records->put(key, "v", 60s));
  EXPECT_THAT(await(records->with_prefix("a*[:")),
              ElementsAre(Pair("a*[:1", "v"), Pair("a*[:2", "v")));
  EXPECT_THAT(await(records->with_prefix("none")), IsEmpty());
}

TEST_P(RecordsTest, KeepsTheHighestRanksOfAList) {
  const auto records = open();
  constexpr std::int64_t base = 1'800'000'000'000'000'000;
  await(
      records->add({{"l:a", {{base + 3, "c"}, {9, "old"}}, 3, 60s}, {"l:b", {{1, "x"}}, 3, 60s}}));
  await(open()->add({{"l:a", {{base + 1, "z"}, {base + 2, "b"}, {base + 3, "c"}}, 3, 60s}}));

  EXPECT_THAT(await(records->items("l:a", 10)),
              ElementsAre(Item{base + 1, "z"}, Item{base + 2, "b"}, Item{base + 3, "c"}));
  EXPECT_THAT(await(records->items("l:a", 1)), ElementsAre(Item{base + 3, "c"}));
  EXPECT_THAT(await(records->last_items("l:")),
              ElementsAre(Pair("l:a", Item{base + 3, "c"}), Pair("l:b", Item{1, "x"})));
}

TEST_P(RecordsTest, ForgetsWhatHasExpired) {
  const auto records = open();
  await(records->put("k:brief", "v", 1s));
  await(records->put("k:lasting", "v", 1s));
  await(records->put("k:lasting", "v", std::nullopt));
  await(records->add({{"list", {{1, "old"}}, 5, 1s}}));
  await(records->count("rate", 1s));
  await(records->count("rate", 1s));
  ASSERT_TRUE(eventually([&] { return await(records->count("rate", 1s)) == 1; }));

  EXPECT_THAT(await(records->with_prefix("k:")), ElementsAre(Pair("k:lasting", "v")));
  EXPECT_EQ(await(records->take("k:brief")), std::nullopt);
  EXPECT_THAT(await(records->items("list", 5)), IsEmpty());
  await(records->add({{"list", {{2, "new"}}, 5, 60s}}));
  EXPECT_THAT(await(records->items("list", 5)), ElementsAre(Item{2, "new"}));
}

TEST_P(RecordsTest, RevisionsShowOthersChanges) {
  const auto reader = open();
  const auto writer = open();
  const auto key = reader->revision("family:key");
  const auto family = reader->revision("family:");
  const auto unrelated = reader->revision("other:key");
  const auto own = writer->revision("family:key");

  await(writer->put("family:key", "v", 60s));
  EXPECT_NE(writer->revision("family:key"), own);
  EXPECT_TRUE(eventually([&] {
    return reader->revision("family:key") != key && reader->revision("family:") != family;
  }));
  EXPECT_EQ(reader->revision("other:key"), unrelated);
}

TEST_P(RecordsTest, BroadcastsOnceToEachReplica) {
  std::mutex mutex;
  std::array<std::vector<std::string>, 2> heard;
  const std::array replicas{open(), open()};
  for (const int index : {0, 1}) {
    replicas.at(index)->listen([&, index](std::string message) {
      const std::lock_guard lock(mutex);
      heard.at(index).push_back(std::move(message));
    });
  }
  await(replicas[0]->broadcast("=first one"));
  if (replicas[0]->has_replicas()) {
    const auto has_heard = [&](int index, std::size_t count) {
      return eventually([&] {
        const std::lock_guard lock(mutex);
        return heard.at(index).size() >= count;
      });
    };
    ASSERT_TRUE(has_heard(1, 1));
    await(replicas[1]->broadcast("second"));
    ASSERT_TRUE(has_heard(0, 2));
    EXPECT_THAT(heard, testing::Each(ElementsAre("=first one", "second")));
  } else {
    EXPECT_THAT(heard[0], ElementsAre("=first one"));
  }
}

}  // namespace
}  // namespace autogate::store
