#include "gateway/routing/names.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace autogate::routing {
namespace {

config::Settings with_servers(const std::vector<std::string>& names) {
  config::Settings settings;
  for (const std::string& name : names) settings.servers.push_back({.name = name});
  return settings;
}

TEST(Naming, LeavesALoneServersNamesAlone) { EXPECT_EQ(Naming().listed("a.b/c"), "a.b/c"); }

TEST(Naming, PrefixesWithTheServer) {
  EXPECT_EQ(Naming(with_servers({"fs", "db"}), "fs").listed("read_file"), "fs__read_file");
}

TEST(Naming, KeepsNamesApartThatWouldBeSpeltAlike) {
  const config::Settings settings = with_servers({"a", "a__b", "x y", "x_y"});
  EXPECT_EQ(Naming(settings, "a__b").listed("c"), "a__b__c");
  EXPECT_NE(Naming(settings, "a").listed("b__c"), "a__b__c");
  EXPECT_NE(Naming(settings, "a").listed("dot.name"), Naming(settings, "a").listed("dot_name"));
  EXPECT_NE(Naming(settings, "x y").listed("t"), Naming(settings, "x_y").listed("t"));
}

TEST(Naming, AlwaysSuitsStrictClientsAndLeadsBack) {
  EXPECT_TRUE(rc::check([](const std::string& server, const std::string& tool) {
    const Naming naming(with_servers({server}), server);
    const std::string listed = naming.listed(tool);
    RC_ASSERT(testing::Value(listed, testing::MatchesRegex("[A-Za-z0-9_-]{1,64}")));
    RC_ASSERT(naming.may_own(listed));
    RC_ASSERT(listed != naming.listed(tool + "x"));
  }));
}

}  // namespace
}  // namespace autogate::routing
