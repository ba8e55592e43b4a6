#include "mcp/http/url.hpp"

#include <gtest/gtest.h>

namespace autogate::mcp::http::url_test {

TEST(Url, IsTakenApart) {
  const Url url = *Url::parse("HTTPS://me:p%40ss@Example.COM:443?a={\"b\": 1}#top");
  EXPECT_EQ(url.text(), "https://example.com/?a=%7B%22b%22:%201%7D");
  EXPECT_EQ(url.credentials, "me:p@ss");
  EXPECT_EQ(url.host_and_port(), "example.com:443");
  EXPECT_EQ(Url::parse("http://[::1]:81/x")->authority(), "[::1]:81");
  EXPECT_EQ(Url::parse("http://h/a\r\nB: c")->target, "/a%0D%0AB:%20c");
  EXPECT_EQ(Url::parse("http://me:p@ss@h/")->credentials, "me:p@ss");
}

TEST(Url, KeepsAHostThatStartsLikeAnAddress) {
  const Url url = *Url::parse("https://192.0.2.1.example:81/x/y");
  EXPECT_EQ(url.host, "192.0.2.1.example");
  EXPECT_EQ(url.resolve("../z")->text(), "https://192.0.2.1.example:81/z");
  EXPECT_EQ(url.resolve("https://192.0.2.1.other/")->origin, "https://192.0.2.1.other");
}

TEST(Url, IsRefusedWithoutBeingQuoted) {
  for (const char* text : {"secret", "ftp://secret/", "http:///secret", "http://secret:99999/",
                           "http://secret:8x/", "http://secret\r\nA/", "http://[secret]/"}) {
    const Result<Url> url = Url::parse(text);
    ASSERT_FALSE(url) << text;
    EXPECT_EQ(url.error().message.find("secret"), std::string::npos);
  }
}

TEST(Url, KeepsCredentialsWithinItsOrigin) {
  const Url base = *Url::parse("https://me:pw@a.example/x/sse");
  EXPECT_EQ(base.resolve("messages?s=1")->text(), "https://a.example/x/messages?s=1");
  EXPECT_EQ(base.resolve("/m")->credentials, "me:pw");
  EXPECT_EQ(base.resolve("//b.example/m")->credentials, "");
}

TEST(Url, KnowsLoopback) {
  for (const char* text : {"http://localhost", "http://127.1.2.3", "http://[::1]"}) {
    EXPECT_TRUE(Url::parse(text)->is_loopback()) << text;
  }
  EXPECT_FALSE(Url::parse("http://localhost.example")->is_loopback());
  EXPECT_FALSE(Url::parse("http://127.0.0.1.example")->is_loopback());
}

TEST(Proxy, IsBypassedForWhatNoProxyNames) {
  const Url url = *Url::parse("https://api.corp.example/");
  for (const char* list :
       {"*", "a, CORP.example", ".corp.example", "*.example", "corp.example:443"}) {
    EXPECT_TRUE(bypasses_proxy(url, list)) << list;
  }
  for (const char* list : {"", ",", "orp.example", "corp.example:80", "192.0.2.0/24"}) {
    EXPECT_FALSE(bypasses_proxy(url, list)) << list;
  }
  EXPECT_TRUE(bypasses_proxy(*Url::parse("http://192.0.2.9"), "192.0.2.0/24"));
}

}  // namespace autogate::mcp::http::url_test
