#include "policy/arguments.hpp"

#include <gtest/gtest.h>

namespace autogate::policy::arguments_test {
namespace {

TEST(Arguments, AreCanonicalWithoutLosingADigit) {
  const Arguments arguments(
      R"({ "b": [1.0, 19.99, 123456789012345678901234567890], "\u0061": [{"y": 1, "x": -0.0}, {}] })");
  EXPECT_EQ(arguments.canonical(),
            R"({"a":[{"x":-0.0,"y":1},{}],"b":[1.0,19.99,123456789012345678901234567890]})");
  EXPECT_EQ(arguments.tree().at("b").at(1).as_double(), 19.99);
  EXPECT_EQ(Arguments(R"({"a":1.5e3})").canonical(), R"({"a":1.5e3})");
}

TEST(Arguments, KeepLoneSurrogatesApart) {
  const Arguments high(R"({"a":"\ud800","b":0.5})");
  EXPECT_EQ(high.tree().at("a"), "\uFFFD");
  EXPECT_NE(high.canonical(), Arguments(R"({"a":"\udc00","b":0.5})").canonical());
  EXPECT_EQ(Arguments(R"({"a":"\\ud800\ud83d\ude00"})").tree().at("a"), "\\ud800\U0001F600");
}

TEST(Arguments, RefuseWhatCouldBeReadInTwoWays) {
  const std::string deep = R"({"a":)" + std::string(2000, '[') + std::string(2000, ']') + "}";
  for (const char* text : {R"({"a":1,"\u0061":2})", R"({"a":[{"b":1},{"b":1,"b":2}]})", "[]",
                           "{}{}", "", "{\"a\":\"\xff\"}", deep.c_str()}) {
    EXPECT_THROW(Arguments{std::string(text)}, BadArguments) << text;
  }
}

}  // namespace
}  // namespace autogate::policy::arguments_test
