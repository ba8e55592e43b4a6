#include "gateway/clients/hook/tools.hpp"

#include <boost/json/parse.hpp>
#include <gtest/gtest.h>

#include "gateway/clients/data.hpp"

namespace autogate::clients {
namespace {

TEST(BuiltinTools, EachHasAValidProfile) {
  const json::value all = json::parse(data_file("tools.json"));
  for (const std::string& name : client_names(Needs::hooks)) {
    for (const auto& [tool, entry] : all.at(name).as_object()) {
      const auto described = builtin_tool(client_named(name), {.tool = tool});
      EXPECT_EQ(name_of(described.value().profile.kind), text_at(entry, "kind")) << tool;
    }
  }
}

TEST(GatedTool, IsFoundUnderEachClientsSpellingAndNeverByAGuess) {
  GatedServer server{.name = "rec"};
  for (const char* name : {"dot.name", "dash-name", "a.b", "a/b"}) {
    server.tools.push_back(
        {.listed_name = name, .tool = std::make_shared<policy::Tool>(policy::Tool{"rec", name})});
  }
  const std::array<std::string, 3> rows[] = {
      {"claude", "mcp__rec__dot_name", "dot.name"},
      {"claude", "mcp__rec__a_b", ""},
      {"claude", "mcp__rec2__dot_name", ""},
      {"codex", "mcp__rec__dash_name", "dash-name"},
      {"qwen", "mcp__rec__dot_name_10mrccj", "dot.name"},
      {"qwen", "mcp__rec__dash_name", ""},
      {"opencode", "rec_dot_name", "dot.name"},
  };
  for (const auto& [client, shown, meant] : rows) {
    const auto found = gated_tool(*client_named(client).hooks, {.tool = shown}, {server});
    EXPECT_EQ(found ? found->offered.listed_name : "", meant) << shown;
  }
}

}  // namespace
}  // namespace autogate::clients
