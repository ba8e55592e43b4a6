#include "mcp/json.hpp"

#include <random>

#include <boost/json.hpp>
#include <gtest/gtest.h>

#include "mcp/json_text.hpp"
#include "mcp/outline.hpp"

namespace autogate::mcp {
namespace {

/// Seeded JSON that is dense in what misleads a scanner: escapes, and brackets within strings.
class JsonMaker {
 public:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string from(const std::vector<std::string_view>& pieces, std::size_t count) {
    std::string text;
    while (count-- > 0) text += pieces[below(pieces.size())];
    return text;
  }

  std::string string() {
    static const std::vector<std::string_view> pieces = {
        "a", "plain text ", "\\\\", "\\\\\\\\", "\\\"", "\\n", "\\/", "\\u00e9",
        "{", "}",           "[",    "]",        ",",    "é",   "😀",  "\\ud83d\\ude00"};
    static const std::vector<std::string_view> without_quotes = {"x", "\\\\", "\\\\\\\\\\\\"};
    if (below(40) == 0) return '"' + from(without_quotes, below(1500)) + from(pieces, 2) + '"';
    return '"' + from(pieces, below(below(4) == 0 ? 90 : 5)) + '"';
  }

  std::string container(int levels) {
    const bool keyed = below(2) == 0;
    std::string text = keyed ? "{" : "[";
    for (std::size_t left = below(6); left-- > 0;) {
      text += gap() + (keyed ? string() + gap() + ":" + gap() : "") + value(levels - 1) + gap();
      if (left > 0) text += ',';
    }
    return text + (keyed ? "}" : "]");
  }

  std::string value(int levels) {
    if (levels > 0 && below(2) == 0) return container(levels);
    return below(2) == 0 ? string() : from({"0", "-12.50", "1e+5", "true", "false", "null"}, 1);
  }

  std::string damaged(std::string text) {
    return text.replace(below(text.size()), below(2),
                        from({"", "\"", "\\", ",", "}", "]", "\x01", "\xC3", "x", ":", "\n"}, 1));
  }

 private:
  std::string gap() { return from({"", "", "", " ", "\t", "\r\n"}, 1); }

  std::mt19937 random_{1};
};

boost::json::value tree_by_parts(const Json& json) {
  if (json.is_array()) {
    boost::json::array array;
    for (const Json& element : json.elements()) array.push_back(tree_by_parts(element));
    return array;
  }
  if (json.is_object()) {
    boost::json::object object;
    const Object fields(json);
    for (const auto& [key, value] : fields.members()) object[key] = tree_by_parts(value);
    return object;
  }
  return json.is_string() ? boost::json::value(*json.as_string()) : boost::json::parse(json.text());
}

TEST(Json, ComesApartAsBoostReadsIt) {
  JsonMaker maker;
  for (int round = 0; round < 400; ++round) {
    const std::string text = maker.value(5);
    const Result<Json> json = Json::parse(text);
    ASSERT_TRUE(json) << text;
    ASSERT_EQ(tree_by_parts(*json), boost::json::parse(text)) << text;
    ASSERT_EQ(tree_by_parts(json->detached()), boost::json::parse(text)) << text;
    ASSERT_EQ(json->text().find_first_of("\r\n"), std::string_view::npos);
  }
}

TEST(Json, RefusesWhatBoostRefuses) {
  JsonMaker maker;
  for (int round = 0; round < 4000; ++round) {
    const std::string text = maker.damaged(maker.value(2));
    boost::json::error_code flaw;
    boost::json::parse(text, flaw);
    // Unlike Boost we take lone surrogates, as JavaScript sends them.
    if (flaw && text.find("\\ud") != std::string::npos) continue;
    ASSERT_EQ(Json::parse(text).has_value(), !flaw) << text;
  }
}

TEST(Json, RefusesNearMisses) {
  for (const char* text :
       {"",     " ",   "01",      "-",         "1.",     ".5",      "1e",
        "+1",   "tru", "NaN",     "[1,]",      "{,}",    "{\"a\"}", "{\"a\":1,}",
        "[1}",  "1 2", "\"\\x\"", "\"\\u12\"", "\"\t\"", "'a'",     "[tru,01,{\"a\" 1}]",
        "\"\\", "[]]"}) {
    EXPECT_FALSE(Json::parse(text)) << text;
  }
  EXPECT_FALSE(Json::parse(std::string("[]\0", 3)));
}

TEST(Json, KeepsTheBytesOfMembersThatAreNotChanged) {
  Object object(*Json::parse(
      R"({"a":1.0,"b":123456789012345678901234567890,"c":1e400,"\ud800":"\udc00","d":0})"));
  object.set("d", Json::string("x\n\xFF"));
  EXPECT_EQ(
      object.to_json().text(),
      R"({"a":1.0,"b":123456789012345678901234567890,"c":1e400,"\ud800":"\udc00","d":"x\n�"})");
}

TEST(Json, BoundsItsDepthWithoutRecursion) {
  const auto nested = [](std::size_t n) { return std::string(n, '[') + std::string(n, ']'); };
  EXPECT_TRUE(Json::parse(nested(8), 8));
  EXPECT_EQ(Json::parse(nested(9), 8).error().message,
            "nesting exceeds the depth limit of 8 levels");
  EXPECT_TRUE(Json::parse(nested(1'000'000), 1'000'000));
}

TEST(JsonText, FindsAValuesEndHoweverItIsCutUp) {
  JsonMaker maker;
  for (int round = 0; round < 1000; ++round) {
    const std::string value = round % 2 == 0 ? maker.string() : maker.container(3);
    const std::string text = value + maker.string() + "]}";
    ValueEnd end;
    std::size_t done = 0;
    std::size_t length = std::string_view::npos;
    while (length == std::string_view::npos && done < text.size()) {
      const std::string piece = text.substr(done, maker.below(round % 3 == 0 ? 3000 : 70));
      length = end.find_in(piece);
      done += std::min(length, piece.size());
    }
    ASSERT_EQ(done, value.size()) << text;
  }
}

TEST(JsonText, JudgesUtf8InBlocksAsItDoesByCharacter) {
  JsonMaker maker;
  const std::vector<std::string_view> sound = {
      "a", "abcdefgh", "é", "\xE0\xA0\x80", "\xED\x9F\xBF", "\xF0\x90\x80\x80", "\xF4\x8F\xBF\xBF"};
  const std::vector<std::string_view> flawed = {
      "\x80",         "\xC3",         "\xC1\xBF",         "\xE0\x9F\xBF",     "\xE2\x82",
      "\xED\xA0\x80", "\xF0\x9F\x98", "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80", "\xF5\x80\x80\x80"};
  for (int round = 0; round < 3000; ++round) {
    const std::string before = maker.from(sound, maker.below(14));
    const std::string after = maker.from(sound, maker.below(2) * maker.below(14));
    const std::string broken = std::string(before).append(maker.from(flawed, 1)).append(after);
    ASSERT_TRUE(is_utf8(before + after));
    ASSERT_FALSE(is_utf8(broken)) << broken;
    const std::string repaired = repair_utf8(broken);
    ASSERT_TRUE(is_utf8(repaired) && repaired.starts_with(before) && repaired.ends_with(after));
  }
}

TEST(Outline, KeepsTheTopLevelWhereverThePiecesEnd) {
  const std::string message =
      "\xEF\xBB\xBF"
      R"({"result": {"id":1,"a":["}\"",{}]}, "long":")" +
      std::string(600, 'x') + R"(", "list":[[]], "id":"a \\"})";
  for (std::size_t cut = 0; cut < message.size(); ++cut) {
    Outline outline;
    outline.feed(message.substr(0, cut));
    outline.feed(message.substr(cut));
    ASSERT_EQ(outline.text(), R"({"result":{},"long":null,"list":[],"id":"a \\"})") << cut;
  }
}

TEST(Outline, StaysSmallOnJunk) {
  for (const char byte : {'x', '"', '{', '}', '\\'}) {
    EXPECT_LT(Outline::of(std::string(1'000'000, byte)).size(), 10'000U);
  }
}

}  // namespace
}  // namespace autogate::mcp
