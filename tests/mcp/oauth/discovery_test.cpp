#include "mcp/oauth/discovery.hpp"

#include <gmock/gmock.h>

namespace autogate::mcp::oauth::discovery_test {

TEST(Challenge, IsReadFromAnySpelling) {
  const Challenge challenge =
      challenge_in({{"www-authenticate",
                     R"(Bearer realm="a, scope=\"no\"", error=insufficient_scope,)"
                     R"(Scope="read  write", resource_metadata="https://a.example/m?x=1")"}});
  EXPECT_EQ(challenge.error, "insufficient_scope");
  EXPECT_THAT(challenge.scopes, testing::ElementsAre("read", "write"));
  EXPECT_EQ(challenge.resource_metadata, "https://a.example/m?x=1");
  EXPECT_EQ(challenge_in({{"WWW-Authenticate", R"(Bearer error="cut\)"}}).error, "cut\\");
}

TEST(Scope, IsSuggestedOnlyIfItStaysText) {
  EXPECT_TRUE(is_plain_scope("https://a.example/files.read"));
  for (const char* scope : {"$(x)", "a;b", "--config", "`a`"}) EXPECT_FALSE(is_plain_scope(scope));
}

TEST(Authority, OffersOnlyEndpointsThatAreSafe) {
  const auto accepts = [](const char* server, const char* endpoint) {
    Authority authority;
    authority.metadata.set("token_endpoint", Json::string(endpoint));
    return authority.endpoint("token_endpoint", {.server = *http::Url::parse(server)}).has_value();
  };
  EXPECT_TRUE(accepts("https://a.example", "https://b.example/token"));
  EXPECT_TRUE(accepts("http://localhost:1", "http://127.0.0.1:2/token"));
  EXPECT_FALSE(accepts("https://a.example", "http://b.example/token"));
  EXPECT_FALSE(accepts("https://a.example", "https://localhost/token"));
  EXPECT_FALSE(accepts("https://a.example", "javascript:alert(1)"));
}

}  // namespace autogate::mcp::oauth::discovery_test
