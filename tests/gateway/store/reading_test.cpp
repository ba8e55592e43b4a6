#include <boost/json/parse.hpp>
#include <rapidcheck.h>

#include "gateway/store/audit.hpp"
#include "gateway/store/audit_file.hpp"
#include "gateway/store/json_lines.hpp"
#include "gateway/store/reading/reader.hpp"
#include "gateway/store/reading/tally.hpp"
#include "mcp/json_text.hpp"
#include "tests/gateway/store/back_ends.hpp"

namespace autogate::store {
namespace {

AuditFilter only(std::string_view name, std::string_view value) {
  AuditFilter filter;
  filter.require(*std::ranges::find(AuditFilter::fields, name, &AuditFilter::Field::name), value);
  return filter;
}

class ReadingTest : public testing::Test {
 protected:
  void write_calls(int first, int end) {
    for (int call = first; call < end; ++call) {
      audit.decided({.call = std::to_string(call), .tool = call % 10 == 0 ? "rare" : "usual"});
      audit.finished(std::to_string(call), Outcome::succeeded, 1us);
    }
  }

  [[nodiscard]] std::vector<std::string> newest(const AuditFilter& filter, std::size_t most) const {
    std::vector<std::string> calls;
    for (const std::string& line : newest_lines(path, filter, most)) {
      calls.emplace_back(AuditLine::scan(line)->call);
    }
    return calls;
  }

  static std::vector<std::string> read_on(AuditFollower& follower) {
    std::vector<std::string> calls;
    follower.read_on([&](const AuditLine& line) { calls.emplace_back(line.call); });
    return calls;
  }

  static std::vector<std::string> numbers(int first, int end) {
    std::vector<std::string> texts;
    for (int number = first; number < end; ++number) texts.push_back(std::to_string(number));
    return texts;
  }

  test::Scratch home;
  std::string path = home.path("audit.jsonl");
  AuditLog audit{{.path = path, .rotate_bytes = 4000}};
};

TEST_F(ReadingTest, ALogThatDoesNotExistIsEmpty) {
  AuditFollower follower(path, {});
  EXPECT_THAT(newest({}, 5), IsEmpty());
  EXPECT_THAT(read_on(follower), IsEmpty());
}

TEST_F(ReadingTest, FindsTheNewestAcrossRotatedFiles) {
  write_calls(0, 100);
  ASSERT_GT(rotated_files(path).size(), 3U);
  EXPECT_THAT(newest({}, 2), ElementsAre("99", "98"));
  EXPECT_THAT(newest(only("tool", "rare"), 3), ElementsAre("90", "80", "70"));
  EXPECT_EQ(newest({}, 1000).size(), 100U);
  EXPECT_THAT(newest(only("call", "7"), 10), ElementsAre("7", "7"));
  EXPECT_THAT(newest(only("tool", "rar"), 10), IsEmpty());
}

TEST_F(ReadingTest, FollowsAcrossAnyNumberOfRotations) {
  write_calls(0, 30);
  AuditFollower follower(path, {});
  EXPECT_EQ(follower.skip_to_end(1).size(), 1U);
  for (const auto& [first, end] : {std::pair(30, 31), {31, 31}, {31, 50}, {50, 150}}) {
    write_calls(first, end);
    EXPECT_EQ(read_on(follower), numbers(first, end));
  }
}

TEST_F(ReadingTest, FollowsAWriterThatRotatesMeanwhile) {
  AuditFollower follower(path, {});
  const std::jthread writer([this] { write_calls(0, 1500); });
  std::vector<std::string> seen;
  eventually([&] {
    std::ranges::move(read_on(follower), std::back_inserter(seen));
    return !seen.empty() && seen.back() == "1499";
  });
  EXPECT_EQ(seen, numbers(0, 1500));
}

TEST_F(ReadingTest, ReadsLinesOfAnyLengthAndPassesOverBrokenOnes) {
  const auto line = [](int call, std::size_t padding) {
    return R"({"call":")" + std::to_string(call) + R"(","decision":"allow","reason":")" +
           std::string(padding, 'x') + "\"}\n";
  };
  const std::string start = line(0, 700'000) + "{\"call\":\"torn\n\nnonsense\n" + line(1, 0) +
                            line(2, 300'000) + line(3, 262'100);
  home.write("audit.jsonl", start + line(4, 400'000).substr(0, 300'000));
  EXPECT_THAT(newest({}, 9), ElementsAre("3", "2", "1", "0"));
  AuditFollower from_start(path, {});
  AuditFollower from_end(path, {});
  EXPECT_EQ(read_on(from_start), numbers(0, 4));
  from_end.skip_to_end(0);

  std::ofstream(path, std::ios::app) << line(4, 400'000).substr(300'000);
  EXPECT_THAT(read_on(from_start), ElementsAre("4"));
  EXPECT_THAT(read_on(from_end), ElementsAre("4"));
}

TEST_F(ReadingTest, FiltersByWordsAndTime) {
  home.write(
      "audit.jsonl",
      R"({"time":"2026-01-01T00:00:00.000Z","call":"a","decision":"allow","reason":"Git PUSH"}
{ "decision": "refuse", "call": "b", "time": "2026-01-03T00:00:00Z", "reason": "git \"push\"" }
)");
  AuditFilter filter;
  filter.require_words("push  GIT");
  EXPECT_THAT(newest(filter, 9), ElementsAre("b", "a"));
  AuditFilter quoted;
  quoted.require_words("\"push\"");
  EXPECT_THAT(newest(quoted, 9), ElementsAre("b"));
  filter.require_since(*parse_since("2026-01-02", time_now()));
  EXPECT_THAT(newest(filter, 9), ElementsAre("b"));
}

TEST(AuditLine, ScansWhatWasWrittenAndNoPartOfIt) {
  EXPECT_TRUE(rc::check([](const std::string& random) {
    const std::string text = random + "\\\"},{\\";
    std::string projection = R"({"decision":[{"tool":)";
    append_json_string(projection, text);
    projection += "}]}";
    std::string json;
    ObjectWriter object(json);
    object.text("tool", text);
    object.json("projection", projection);
    object.number("micros", 42);
    object.close();

    const std::optional<AuditLine> line = AuditLine::scan(json);
    RC_ASSERT(line && !line->is_decision() && line->micros == 42);
    RC_ASSERT(unescaped(line->tool) == mcp::repair_utf8(text));
    RC_ASSERT(std::string(line->projection) == projection);
    RC_ASSERT(!AuditLine::scan(json.substr(0, *rc::gen::inRange<std::size_t>(0, json.size()))));
  }));
}

TEST(Since, IsAnAgeOrATime) {
  const Time now = *parse_iso_time("2026-03-09T12:00:00Z");
  EXPECT_EQ(parse_since("90m", now), now - 90min);
  EXPECT_EQ(parse_since("2d", now), now - 48h);
  EXPECT_EQ(parse_since("999999999w", now), Time());
  EXPECT_EQ(parse_since("2026-03-09T11:30", now), now - 30min);
  EXPECT_EQ(parse_since("2026-03-09T12:00:00.000Z", now), now);
  for (const char* bad : {"", "d", "5", "-5m", "5y", "2026-13-01", "yesterday!"}) {
    EXPECT_EQ(parse_since(bad, now), std::nullopt) << bad;
  }
}

TEST(Latencies, PercentilesAreClose) {
  EXPECT_EQ(Latencies().percentile_micros(0.5), 0);
  EXPECT_TRUE(rc::check([](std::uint32_t micros) {
    Latencies latencies;
    for (const std::int64_t each : {std::int64_t{0}, std::int64_t{micros}, INT64_MAX}) {
      latencies.add(each);
    }
    RC_ASSERT(std::abs(latencies.percentile_micros(0.5) - micros) * 100 <=
              std::int64_t{micros} * 13);
  }));
}

}  // namespace
}  // namespace autogate::store
