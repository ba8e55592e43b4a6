#include "config/jsonc.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace autogate::config::jsonc {
namespace {

std::string syntax_error(std::string_view text) {
  try {
    std::ignore = parse(text);
    return "";
  } catch (const SyntaxError& error) {
    return position_of(text, error.offset) + " " + error.what();
  }
}

TEST(Jsonc, ReadsAFileHoweverItWasSaved) {
  for (const char* text : {
           R"({"a":["//",1]})",
           "\xEF\xBB\xBF{\r\n\t\"a\": [\"//\", 1,],\r\n}\r\n",
           "// one\r{/* two */\"a\"/**/:[\"\\/\\u002f\",1// three\n]} // four",
       }) {
    EXPECT_EQ(boost::json::serialize(parse(text).to_value()), R"({"a":["//",1]})") << text;
  }
}

TEST(Jsonc, SaysWhereAndWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{\"a\": 1\n \"b\": 2}", "2:2 expected a comma"},
      {"{\r\n\"é文\": tru}", "2:7 expected a value"},
      {"{a: 1}", "1:2 expected a key in double quotes"},
      {"{\"a\": “b”}",
       "1:7 expected a value, such as a string in double quotes, not a typographic"},
      {R"({"a": "C:\Users"})", "1:7 this string is not valid"},
      {"{\"a\": \"\xE9\"}", "1:7 this string is not valid"},
      {"{\"a\": \"b\n\"}", "1:7 this string is not closed"},
      {"[1,,2]", "1:4 expected a value"},
      {"{} {}", "1:4 expected the end"},
      {"{ /* ", "1:3 this comment is never closed"},
      {"{\"a\": [", "1:8 the file ends"},
      {std::string("\xFF\xFE{\0}\0", 6), "1:1 save this file as UTF-8"},
      {std::string(100'000, '['), "1:130 nested deeper"},
  };
  for (const auto& [text, start] : cases) {
    EXPECT_THAT(syntax_error(text), testing::StartsWith(start));
  }
}

TEST(Jsonc, AgreesWithAStrictParserOnAnyMixOfTokens) {
  const std::vector<std::string> tokens{"{", "}",    "[",  "]",  ",",  ":",  "\"k\":", "\"s\"", "1",
                                        " ", "null", "\"", "\\", "/*", "*/", "//",     "\n"};
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (int length = 0; length < 60; ++length) {
      const std::string longer = text + *rc::gen::elementOf(tokens);
      boost::json::error_code error;
      const boost::json::value strict = boost::json::parse(longer, error);
      const bool is_read = syntax_error(longer).empty();
      RC_ASSERT(error.failed() || (is_read && parse(longer).to_value() == strict));
      if (!error || error == boost::json::error::incomplete) text = longer;
    }
  }));
}

}  // namespace
}  // namespace autogate::config::jsonc
