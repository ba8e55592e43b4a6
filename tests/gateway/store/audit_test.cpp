#include "gateway/store/audit.hpp"

#include <set>

#include <boost/json/parse.hpp>
#include <fcntl.h>
#include <rapidcheck.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "gateway/store/audit_file.hpp"
#include "gateway/store/json_lines.hpp"
#include "mcp/json_text.hpp"
#include "tests/gateway/store/back_ends.hpp"

namespace autogate::store {
namespace {

class AuditTest : public testing::Test {
 protected:
  /// Of the rotated files too. Throws unless each line is whole.
  [[nodiscard]] std::vector<boost::json::value> lines() const {
    std::vector<std::string> files = rotated_files(settings.path);
    files.push_back(settings.path);
    std::vector<boost::json::value> all;
    for (const std::string& file : files) {
      std::ifstream stream(file);
      for (std::string line; std::getline(stream, line);) all.push_back(boost::json::parse(line));
    }
    return all;
  }

  test::Scratch home;
  config::Audit settings{.path = home.path("state/audit.jsonl")};
};

TEST_F(AuditTest, WritesADecisionAtOnceAndThenItsOutcome) {
  AuditLog audit(settings);
  audit.decided({.call = "c1",
                 .conversation = "talk",
                 .principal = "ann",
                 .server = "db",
                 .tool = "query",
                 .allowed = true,
                 .stage = policy::Stage::person,
                 .reason = "a\nb\x1b\xff",
                 .approver = "bob",
                 .projection = "{\"price\":\n19.990}",
                 .took = 12us});
  const std::string text = home.read("state/audit.jsonl");
  EXPECT_THAT(text, testing::StartsWith(R"({"v":1,"time":"2)"));
  EXPECT_THAT(text, testing::EndsWith(
                        R"(Z","call":"c1","conversation":"talk","principal":"ann","server":"db",)"
                        R"("tool":"query","decision":"allow","stage":"person",)"
                        R"("reason":"a\nb\u001b�","approver":"bob","micros":12,)"
                        R"("projection":{"price": 19.990}})"
                        "\n"));
  audit.finished("c1", Outcome::tool_error, 5us);
  EXPECT_EQ(lines().at(1).at("outcome"), "tool_error");
  EXPECT_EQ(std::filesystem::status(settings.path).permissions(), std::filesystem::perms(0600));
}

TEST_F(AuditTest, BatchedOutcomesArriveByThemselvesAndAtExit) {
  std::optional<AuditLog> audit(std::in_place, settings);
  for (int call = 0; call < 200; ++call) audit->finished("c", Outcome::succeeded, 1us);
  EXPECT_TRUE(
      eventually([&] { return std::ranges::count(home.read("state/audit.jsonl"), '\n') == 200; }));
  for (int call = 0; call < 200; ++call) audit->finished("c", Outcome::succeeded, 1us);
  audit.reset();
  EXPECT_EQ(lines().size(), 400U);
}

TEST_F(AuditTest, ProcessesThatRotateAtOnceLoseNoLine) {
  settings.rotate_bytes = 8000;
  std::vector<pid_t> children(5);
  std::ranges::generate(children, [&] {
    return in_child([&] {
      AuditLog audit(settings);
      for (int call = 0; call < 300; ++call) {
        audit.decided({.call = std::to_string(getpid()) + "-" + std::to_string(call)});
      }
    });
  });
  for (const pid_t child : children) EXPECT_EQ(status_of(child), 0);

  std::multiset<std::string> calls;
  for (const auto& line : lines()) calls.emplace(line.at("call").as_string());
  EXPECT_EQ(calls.size(), 1500U);
  EXPECT_EQ(std::ranges::adjacent_find(calls), calls.end());
  EXPECT_GT(rotated_files(settings.path).size(), 5U);
}

TEST_F(AuditTest, AWriterThatSkipsItsTurnsSharesTheFileWithShortLivedOnes) {
  settings.rotate_bytes = std::size_t{4} << 20U;
  const std::string across_pages(5000, 'x');
  const pid_t busy = in_child([&] {
    AuditLog audit(settings);
    for (int call = 0; call < 2000; ++call) audit.decided({.reason = across_pages});
  });
  std::size_t own = 0;
  int status = -1;
  for (; waitpid(busy, &status, WNOHANG) == 0; ++own) {
    std::this_thread::sleep_for(10ms);
    AuditLog(settings).decided({});
  }
  EXPECT_EQ(status, 0);
  EXPECT_EQ(lines().size(), 2000 + own);
  EXPECT_EQ(rotated_files(settings.path).size(), 2U);
}

TEST_F(AuditTest, AFullDiskRefusesAndLeavesNoTornLine) {
  const pid_t child = in_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit limit{.rlim_cur = 1000, .rlim_max = RLIM_INFINITY};
    setrlimit(RLIMIT_FSIZE, &limit);
    AuditLog audit(settings);
    audit.decided({.call = "before"});
    const std::string large(2000, 'x');
    if (complaint_of([&] { audit.decided({.reason = large}); }).empty()) _exit(2);
    audit.finished(large, Outcome::succeeded, 1us);
    audit.decided({.call = "after"});
  });
  EXPECT_EQ(status_of(child), 0);
  ASSERT_EQ(lines().size(), 2U);
  EXPECT_EQ(lines()[1].at("call"), "after");
}

TEST_F(AuditTest, StagedLinesShareOneWriteAndItsFate) {
  AuditLog audit(settings);
  const auto first = audit.stage({.call = "first"});
  const auto second = audit.stage({.call = "second"});
  audit.commit(*first);
  EXPECT_EQ(lines().size(), 2U);
  audit.commit(*second);
  EXPECT_EQ(lines().size(), 2U);

  AuditLog full({.path = "/dev/full"});
  const auto lost = full.stage({});
  full.finished("earlier", Outcome::succeeded, 1us);
  EXPECT_THAT(complaint_of([&] { full.commit(*lost); }), HasSubstr("No space"));
}

TEST_F(AuditTest, NamesAFileThatCannotBeWritten) {
  home.write("state", "a file in the way");
  EXPECT_THAT(complaint_of([&] { AuditLog(settings).decided({}); }), HasSubstr(settings.path));
  EXPECT_THAT(complaint_of([] { AuditLog({.path = "/dev/full"}).decided({}); }),
              HasSubstr("No space"));
}

TEST_F(AuditTest, HalfALineFromAKilledWriterDoesNotSwallowTheNext) {
  home.write("state/audit.jsonl", R"({"v":1,"ti)");
  AuditLog(settings).decided({});
  EXPECT_THAT(home.read("state/audit.jsonl"), testing::StartsWith("{\"v\":1,\"ti\n{\"v\":1,"));
}

TEST_F(AuditTest, ASuspendedWriterDoesNotStopTheOthers) {
  const mcp::Descriptor holder(::open(home.write("state/audit.jsonl", "").c_str(), O_RDONLY));
  ASSERT_EQ(flock(holder.number(), LOCK_EX), 0);
  AuditLog(settings).decided({});
  EXPECT_EQ(lines().size(), 1U);
}

TEST_F(AuditTest, StartsAgainWhenTheFileIsMovedAway) {
  AuditLog audit(settings);
  audit.decided({.call = "old"});
  std::filesystem::rename(settings.path, home.path("elsewhere"));
  std::this_thread::sleep_for(2ms);
  audit.decided({.call = "new"});
  EXPECT_EQ(lines().at(0).at("call"), "new");
}

TEST_F(AuditTest, DeletesOnlyItsOwnOldFilesAndOnlyWithARetention) {
  const std::string old = home.write("state/audit.jsonl.20200101T000000.000Z", "{}\n");
  const std::string backup = home.write("state/audit.jsonl.backup", "{}\n");
  const std::string recent = home.write("state/audit.jsonl.20200102T000000.000Z", "{}\n");
  for (const std::string& file : {old, backup}) {
    std::filesystem::last_write_time(file, std::filesystem::last_write_time(file) - 24h * 31);
  }
  AuditLog(settings).decided({});
  EXPECT_THAT(rotated_files(settings.path), ElementsAre(old, recent));

  settings.retention_days = 30;
  AuditLog(settings).decided({});
  EXPECT_THAT(rotated_files(settings.path), ElementsAre(recent));
  EXPECT_TRUE(std::filesystem::exists(backup));
}

TEST_F(AuditTest, CanGoToStdoutAlone) {
  testing::internal::CaptureStdout();
  AuditLog({.to_stdout = true}).decided({.call = "c1"});
  EXPECT_EQ(boost::json::parse(testing::internal::GetCapturedStdout()).at("call"), "c1");
}

TEST(JsonText, AnyBytesMakeOneCleanString) {
  EXPECT_TRUE(rc::check([](const std::vector<char>& bytes) {
    const std::string text = std::string(bytes.begin(), bytes.end()) + "é\u2028\u0085\x7f";
    std::string json;
    append_json_string(json, text);
    RC_ASSERT(json.ends_with("é\\u2028\\u0085\\u007f\""));
    RC_ASSERT(std::ranges::none_of(json, [](unsigned char byte) { return byte < ' '; }));
    RC_ASSERT(std::string(boost::json::parse(json).as_string()) == mcp::repair_utf8(text));
  }));
}

TEST(Times, AreWrittenAndReadInUtc) {
  EXPECT_EQ(iso_time(from_unix_ms(1'709'251'199'007)), "2024-02-29T23:59:59.007Z");
  EXPECT_EQ(parse_iso_time("2024-02-29T23:59:59.007Z"), from_unix_ms(1'709'251'199'000));
  EXPECT_EQ(parse_iso_time("2023-02-29T23:59:59Z"), std::nullopt);
  EXPECT_EQ(parse_iso_time("yesterday at about noon"), std::nullopt);
}

}  // namespace
}  // namespace autogate::store
