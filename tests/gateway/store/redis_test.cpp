#include "gateway/store/approvals.hpp"
#include "gateway/store/redis/address.hpp"
#include "tests/gateway/store/back_ends.hpp"

namespace autogate::store {
namespace {

std::string complaint_about(Records& records) {
  return complaint_of([&] { await(records.get("key")); });
}

std::string complaint_about(const std::string& url, const std::string& ca_file = {}) {
  return complaint_about(*redis::open_records(url, ca_file));
}

TEST(RedisAddress, ReadsUrlsAsPeopleWriteThem) {
  const auto parts = [](const std::string& url) {
    const auto address = redis::Address::parse(url);
    if (!address) return std::string("malformed");
    return address->user + "|" + address->password + "|" + address->server.host_and_port() + "|" +
           address->database + (address->server.uses_tls() ? "|tls" : "");
  };
  EXPECT_EQ(parts("redis://cache"), "||cache:6379|0");
  EXPECT_EQ(parts("redis://cache:80/"), "||cache:80|0");
  EXPECT_EQ(parts("valkeys://[::1]/3"), "||[::1]:6379|3|tls");
  EXPECT_EQ(parts("rediss://me:a%40b+c@cache:1"), "me|a@b+c|cache:1|0|tls");
  EXPECT_EQ(parts("redis://:a/b@c:d%@cache"), "|a/b@c:d%|cache:6379|0");
  EXPECT_EQ(parts("redis://word@cache"), "|word|cache:6379|0");
  for (const char* bad : {"", "cache:6379", "http://cache", "redis://", "redis://cache:x",
                          "redis://cache/one", "redis://cache?db=1"}) {
    EXPECT_EQ(parts(bad), "malformed") << bad;
  }
}

TEST(Redis, SignsInAndNeverShowsThePassword) {
  RedisServer server({"--requirepass", "right", "--user", "gate", "on", ">own", "~autogate:*",
                      "&autogate:*", "+@all"});
  server.start();
  const std::string place = "@127.0.0.1:" + server.port();
  EXPECT_EQ(complaint_about("redis://:right" + place), "");
  const auto restricted = redis::open_records("redis://gate:own" + place);
  EXPECT_EQ(complaint_of([&] { await(restricted->put("key", "v", 60s)); }), "");
  EXPECT_THAT(complaint_about(server.url()), HasSubstr("uthentica"));
  for (const std::string& url : {"redis://:mistaken" + place, "redis://:mistaken" + place + "/x"}) {
    EXPECT_THAT(complaint_about(url), AllOf(Not(IsEmpty()), Not(HasSubstr("mistaken"))));
  }
}

TEST(Redis, DatabasesAreApart) {
  RedisServer server;
  server.start();
  await(redis::open_records(server.url() + "/2")->put("key", "v", 60s));
  EXPECT_EQ(await(redis::open_records(server.url())->get("key")), std::nullopt);
  EXPECT_EQ(await(redis::open_records(server.url() + "/2")->get("key")), "v");
  EXPECT_THAT(complaint_about(server.url() + "/99"), HasSubstr("out of range"));
}

TEST(Redis, VerifiesTls) {
  const test::Scratch folder;
  const std::string certificate = folder.path("cert.pem");
  const std::string make =
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
      "-addext subjectAltName=IP:127.0.0.1 2>/dev/null -keyout " +
      folder.path("key.pem") + " -out " + certificate;
  ASSERT_EQ(std::system(make.c_str()), 0);
  RedisServer server({"--port", "0", "--tls-port", "PORT", "--tls-cert-file", certificate,
                      "--tls-key-file", folder.path("key.pem"), "--tls-auth-clients", "no"});
  server.start();

  const std::string url = "rediss://127.0.0.1:" + server.port();
  const auto records = redis::open_records(url, certificate);
  const std::string large(200'000, 'x');
  await(records->put("key", large, 60s));
  EXPECT_TRUE(await(records->get("key")) == large);
  EXPECT_THAT(complaint_about(url), HasSubstr("not trusted"));
  EXPECT_THAT(complaint_about("rediss://localhost:" + server.port(), certificate),
              HasSubstr("not trusted"));
}

TEST(Redis, RefusesANewerFormat) {
  RedisServer server;
  server.start();
  const std::string set = "redis-cli -p " + server.port() + " set autogate:format 2 >/dev/null";
  ASSERT_EQ(std::system(set.c_str()), 0);
  EXPECT_THAT(complaint_about(server.url()), HasSubstr("newer autogate"));
}

TEST(Redis, AnOldSnapshotBringsBackNothingThatWasSpent) {
  RedisServer server;
  server.start();
  const auto records = redis::open_records(server.url());
  const std::vector<std::string> single_use{"approval:a", "edge/request-state:a"};
  for (const std::string& key : single_use) await(records->put(key, "yes", 60s));
  await(records->put("state:a", "kept", 60s));
  EXPECT_EQ(await(redis::open_records(server.url())->get("approval:a")), "yes");
  ASSERT_EQ(std::system(("redis-cli -p " + server.port() + " save >/dev/null").c_str()), 0);
  server.stop();
  server.start();

  EXPECT_TRUE(eventually([&] { return complaint_about(*records).empty(); }));
  EXPECT_EQ(await(records->get("state:a")), "kept");
  for (const std::string& key : single_use) EXPECT_EQ(await(records->get(key)), std::nullopt);
}

TEST(Redis, WorksWhereDangerousCommandsAreForbidden) {
  RedisServer server(
      {"--user", "default", "on", "nopass", "~autogate:*", "&autogate:*", "+@all", "-@dangerous"});
  server.start();
  EXPECT_EQ(complaint_about(server.url()), "");
}

TEST(Redis, RefusesWhileAwayAndResumes) {
  RedisServer server;
  const auto records = redis::open_records(server.url());
  const auto works = [&] { return complaint_about(*records).empty(); };
  EXPECT_THAT(complaint_about(*records), HasSubstr("Redis at 127.0.0.1:" + server.port()));
  server.start();
  EXPECT_TRUE(eventually(works));

  server.signal(SIGSTOP);
  EXPECT_THAT(complaint_about(*records), HasSubstr("no answer"));
  EXPECT_EQ(records->revision("key"), std::nullopt);
  server.signal(SIGCONT);
  EXPECT_TRUE(eventually(works));
}

TEST(Redis, ConversationsGoOnFromWhatIsKnownWhileItIsAway) {
  RedisServer server;
  server.start();
  Conversations conversations(redis::open_records(server.url()));
  const Conversation known{"ann", "known"};
  await(conversations.update(known, [](auto& state) { state.mode = policy::Mode::plan; }));
  server.stop();

  EXPECT_EQ(await(conversations.state(known)).mode, policy::Mode::plan);
  EXPECT_EQ(await(conversations.state({"ann", "", true})), ConversationState());
  EXPECT_THROW(await(conversations.state({"ann", "unknown"})), Unavailable);
  EXPECT_THROW(await(conversations.history(known)), Unavailable);

  conversations.add_call(known, {.tool = "meanwhile"});
  server.start();
  Conversations other(redis::open_records(server.url()));
  EXPECT_TRUE(eventually([&] { return await(other.history(known)).size() == 1; }));
  EXPECT_TRUE(eventually([&] { return !await(conversations.state(known)).mode; }));
}

}  // namespace
}  // namespace autogate::store
