#include <random>

#include <boost/json/parse.hpp>
#include <gtest/gtest.h>

#include "config/files.hpp"
#include "gateway/clients/edit/document.hpp"

namespace autogate::clients::edit {
namespace {

struct Rewriting {
  Syntax syntax;
  std::string_view before;
  std::string_view wanted;
  std::string_view after;
};

constexpr Syntax jsonc = Syntax::lenient_json;

constexpr Rewriting rewritings[] = {
    {jsonc, "", R"({"a":1})", "{\n  \"a\": 1\n}\n"},
    {jsonc, "// note", R"({"a":1})", "// note\n{\n  \"a\": 1\n}\n"},
    {jsonc, R"({ "a": 1.50 })", R"({"a":1.5,"b":true})", R"({ "a": 1.50, "b": true })"},
    {jsonc, "{\n\t\"a\": 1 // one\n}", R"({"a":1,"b":{"c":2}})",
     "{\n\t\"a\": 1, // one\n\t\"b\": {\n\t\t\"c\": 2\n\t}\n}"},
    {jsonc, "{\r\n  \"a\": 1,\r\n}", R"({"a":1,"b":2})", "{\r\n  \"a\": 1,\r\n  \"b\": 2,\r\n}"},
    {jsonc, "\xEF\xBB\xBF{\"a\": [\"x\"]}", R"({"a":["w","x"]})",
     "\xEF\xBB\xBF{\"a\": [\"w\", \"x\"]}"},
    {jsonc, "{\n  \"a\": 1,\n  // kept\n  \"b\": 2\n}", R"({"a":1})",
     "{\n  \"a\": 1\n  // kept\n}"},
    {jsonc, R"({"a": 1, "a": 2})", R"({"a":3})", R"({"a": 1, "a": 3})"},
    {jsonc, R"({"a": "\u00e9/*", "b": 1})", R"({"a":"é/*","b":2})", R"({"a": "\u00e9/*", "b": 2})"},
    {Syntax::toml, "[s]\na = 'é' # one\n\n[t]\n", R"({"s":{"a":"é","b":["x"]},"t":{}})",
     "[s]\na = 'é' # one\nb = [\"x\"]\n\n[t]\n"},
    {Syntax::toml, "s.a = 1", R"({"s":{"a":1,"b":{"c d":"e"}}})",
     "s.a = 1\ns.b = { \"c d\" = \"e\" }"},
    {Syntax::toml, "s = { a = 1 }\n", R"({"s":{"a":1,"b":2}})", "s = { a = 1, b = 2 }\n"},
    {Syntax::toml, "[s]\r\na = 1\r\n[s.t]\r\nb = 2\r\n", R"({"s":{"a":1}})", "[s]\r\na = 1\r\n"},
};

TEST(Rewrite, ChangesOnlyWhatItMustInTheFilesOwnManner) {
  for (const Rewriting& row : rewritings) {
    EXPECT_EQ(rewrite(std::string(row.before), row.syntax, json::parse(row.wanted)), row.after);
  }
}

std::string complaint(std::string_view text, Syntax syntax) {
  try {
    (void)read(text, syntax);
  } catch (const Unreadable& error) {
    return error.what();
  }
  return "none";
}

TEST(Read, TakesNoMoreThanTheClientDoes) {
  const std::tuple<Syntax, std::string_view, std::string_view> rows[] = {
      {Syntax::strict_json, "{\n  // no\n}", "2:3: "},
      {Syntax::strict_json, R"({"a": "// ,}"})", "none"},
      {Syntax::commented_json, "{\n  // yes\n}", "none"},
      {Syntax::commented_json, "{\n\"a\": [1, /**/ ]}", "2:8: "},
      {jsonc, "{\"a\": [1,],}", "none"},
      {jsonc, "\n[]", "2:1: "},
      {Syntax::toml, "a = 1\na = 2\n", "2:"},
  };
  for (const auto& [syntax, text, start] : rows) {
    EXPECT_EQ(complaint(text, syntax).substr(0, start.size()), start) << text;
  }
}

TEST(MergeLines, KeepsBothSidesUnlessTheyMeet) {
  EXPECT_EQ(merge_lines("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\nd\n"), "A\nb\nC\nd\n");
  EXPECT_EQ(merge_lines("a\nb\n", "A\nb\n", "1\nb\n"), std::nullopt);
}

void change_at_random(json::value& value, std::mt19937& random) {
  const json::value fresh = json::parse(R"(["a \"b\" é", ["x", "y"], {"k": "v"}, true])");
  const json::value& added = fresh.at(random() % 4);
  if (json::object* members = value.if_object(); members != nullptr) {
    if (members->empty() || random() % 5 == 0) {
      (*members)["new " + std::to_string(random() % 9)] = added;
      return;
    }
    json::key_value_pair* one = members->begin() + random() % members->size();
    if (random() % 5 > 0) return change_at_random(one->value(), random);
    members->erase(one);
  } else if (json::array* elements = value.if_array(); elements != nullptr) {
    json::value* at = elements->begin() + random() % (elements->size() + 1);
    at != elements->end() && random() % 2 == 0 ? elements->erase(at) : elements->insert(at, added);
  } else {
    value = added;
  }
}

TEST(Rewrite, ReachesAnyTreeFromEachSample) {
  std::mt19937 random(1);
  for (const auto& file :
       std::filesystem::directory_iterator(AUTOGATE_SOURCE_DIR "/tests/cases/client-configs")) {
    const Syntax syntax = file.path().extension() == ".toml" ? Syntax::toml : jsonc;
    const std::string text = config::read_file(file.path()).value();
    for (int round = 0; round < 60; ++round) {
      json::value wanted = read(text, syntax);
      // In TOML only entries are edited: a table with no header of its own cannot take a key.
      json::value& part = syntax == jsonc
                              ? wanted
                              : (wanted.at("mcp_servers").as_object().begin() + round % 4)->value();
      for (int change = 0; change <= round % 3; ++change) change_at_random(part, random);
      std::string after;
      ASSERT_NO_THROW(after = rewrite(text, syntax, wanted)) << file.path() << wanted;
      ASSERT_EQ(read(after, syntax), wanted);
    }
  }
}

}  // namespace
}  // namespace autogate::clients::edit
