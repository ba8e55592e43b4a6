#include "config/team.hpp"
#include "tests/config/settings_files.hpp"

namespace autogate::config {
namespace {

using Load = SettingsFiles;
using namespace std::chrono_literals;

TEST_F(Load, NeedsNoFile) {
  const Settings settings = loaded();
  EXPECT_EQ(settings.mode, policy::Mode::automatic);
  EXPECT_EQ(settings.policy.places.workspace, Texts{scratch.path("home/project")});
  EXPECT_EQ(settings.audit.path, scratch.path("home/.autogate/audit.jsonl"));
  EXPECT_FALSE(settings.classifier.endpoint);
  EXPECT_TRUE(settings.notices.empty());
}

TEST_F(Load, HasNoWorkspaceAtHomeOrAboveOrWhenServing) {
  for (const std::string& start : {scratch.path("home"), scratch.path(), std::string("/")}) {
    EXPECT_EQ(load({.start_directory = start})->policy.places.workspace, Texts()) << start;
  }
  overrides.serving = true;
  EXPECT_EQ(loaded().policy.places.workspace, Texts());
  overrides.workspaces = {".", "../project/"};
  EXPECT_EQ(loaded().policy.places.workspace, Texts{scratch.path("home/project")});
  overrides.workspaces = {"README.md"};
  EXPECT_THAT(complaint(), testing::HasSubstr("is not a directory"));
}

TEST_F(Load, NamesTheFileThePlaceAndTheLikelyKey) {
  user("{\n  \"permissions\": {\n    \"denny\": []\n  }\n}");
  EXPECT_EQ(complaint(), scratch.path("home/.autogate/settings.json") +
                             R"(:3:5: permissions.denny: unknown key; did you mean "deny"?)");
}

TEST_F(Load, StopsAtEveryMistake) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"([])", "must be an object"},
      {R"({"permisions": {}})", R"(mean "permissions")"},
      {R"({"Permissions": {}})", R"(mean "permissions")"},
      {R"({"mcp_servers": {}})", R"(mean "mcpServers")"},
      {R"({"deny": []})", R"(mean "permissions.deny")"},
      {R"({"permissions.deny": []})", "nested objects"},
      {R"({"policy": {"deny": ["Bash"]}})", R"(mean "permissions.deny")"},
      {R"({"tools": {"autoMode": {}}})", R"(mean "permissions.autoMode")"},
      {R"({"tools": {"approvalmode": "plan"}})", R"(mean "approvalMode")"},
      {R"({"tools": {"approvalMode": "plann"}})", R"(mean "plan")"},
      {R"({"approvalMode": "plan"})", R"(mean "tools.approvalMode")"},
      {R"({"permissions": {"denied": ["Bash"]}})", "permissions.denied: unknown key"},
      {R"({"permissions": {"approverOnly": []}})", R"(mean "approvals.approverOnly")"},
      {R"({"permissions": {"autoMode": {"hardDeny": []}}})", "autoMode.hints.hardDeny"},
      {R"({"permissions": {"deny": "Bash"}})", "must be a list"},
      {R"({"permissions": {"deny": [null]}})", "deny[0]: must be a string"},
      {R"({"permissions": {"deny": ["Read", "Bash(ls"]}})", "1:35: permissions.deny[1]"},
      {R"({"permissions": {"deny": ["Bash"], "deny": []}})", "appears twice"},
      {R"({"permissions": {"autoMode": {"classifier": {"model": "m"}}}})", R"(needs "provider")"},
      {R"({"permissions": {"autoMode": {"classifier": {"provider": "gemini"}}}})", "fastModel"},
      {R"({"hooks": {"PermissionRequests": []}})", R"(mean "PermissionRequest")"},
      {R"({"hooks": {"PermissionDenied": [{"matcher": "(", "hooks": []}]}})", "regular expression"},
      {R"({"limits": {"depth": 1e400}})", "limits.depth: must be at most"},
      {R"({"limits": {"callsPerMinute": 0.5}})", "a whole number"},
      {R"({"mcpServers": {"a": {"comand": "x"}}})", R"(mean "command")"},
      {R"({"mcpServers": {"a": {"command": "x", "excludeTool": []}}})", R"(mean "excludeTools")"},
      {R"({"mcpServers": {"a": {"command": "x", "deny": []}}})", R"(mean "permissions.deny")"},
      {R"({"mcpServers": {"a": {"command": "x", "url": "http://h"}}})", "either this or command"},
      {R"({"mcpServers": {"a": {"url": "example.com"}}})", "must start with http"},
      {R"({"mcpServers": {"a": {"url": "http://h", "headers": {"A": "1\nB: 2"}}}})", "line break"},
      {R"({"mcpServers": {"a": {"profile": "filesytem"}}})", R"(mean "filesystem")"},
      {R"({"mcpServers": {"a": {"profile": {"t": {"kind": "shell"}}}}})", "a.profile.t"},
      {R"({"mcpServers": {"a.b": {}, "a b": {}}})", "both are mcp__a_b"},
      {R"({"mcpServers": {"a": {"command": "/usr/bin/autogate"}}})", "launch autogate"},
      {R"({"mcpServers": {"a": {"command": "sh", "args": ["-c", "exec autogate"]}}})", "launch"},
      {R"({"auth": {"apiKey": []}})", R"(mean "apiKeys")"},
      {R"({"auth": {"apiKeys": [{"name": "a"}]}})", R"("key" or "sha256")"},
      {R"({"auth": {"apiKeys": [{"name": "a", "key": "${NOT_SET:-}"}]}})", "key: is empty"},
      {R"({"auth": {"apiKeys": [{"name": "a", "key": "$NOT_SET"}]}})", "is not set"},
      {R"({"auth": {"apiKeys": [{"name": "a", "sha256": "abc"}]}})", "64 hexadecimal"},
      {R"({"auth": {"apiKeys": [{"name": "a", "key": "k"}, {"name": "b", "key": "k"}]}})", "same"},
      {R"({"auth": {"oidc": {"issuer": "https://id"}}})", R"("audience")"},
      {R"({"auth": {"oidc": {"issuer": "http://id", "audience": "a"}}})", "needs HTTPS"},
      {R"({"auth": {"oidc": {"algorithms": ["HS256"]}}})", "is not one of"},
      {R"({"groups": {"g": {"deny": []}}})", "groups.g.deny"},
      {R"({"groups": {"g": {"permissions": {"ask": ["Edit("]}}}})", "g.permissions.ask[0]"},
      {R"({"groups": {"g": {"servers": ["wikki"]}}, "mcpServers": {"wiki": {}}})", R"("wiki"?)"},
      {R"({"policyUrl": "https://gate"})", "belongs in the managed settings"},
  };
  for (const auto& [text, words] : cases) {
    user(text);
    EXPECT_THAT(complaint(), testing::HasSubstr(words)) << text;
  }
}

TEST_F(Load, PassesOverOtherProgramsKeys) {
  user(R"({"$version": 3, "env": {"A": "${NOT_SET}"}, "ui": {"theme": "dark"}, "model": "opus",
    "tools": {"approvalMode": "auto_edit", "sandbox": true}, "permissions": {"deny": null},
    "hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "x"}]}]},
    "mcpServers": {"a": {"httpUrl": "http://h", "tcp": "", "timeout": 1, "description": "d",
      "trust": true, "alwaysLoadTools": true, "autoApprove": [], "discoveryTimeoutMs": 1,
      "oauth": {"enabled": true, "tokenUrl": "", "audiences": [], "callbackPort": 1}}}})");
  const Settings settings = loaded();
  EXPECT_EQ(settings.mode, policy::Mode::auto_edit);
  EXPECT_EQ(settings.servers.at(0).transport, "http");
  EXPECT_THAT(settings.notices, testing::ElementsAre(testing::HasSubstr("a.trust: ignored")));
}

TEST_F(Load, NoticesAGroupThatNoKeyIsIn) {
  user(R"({"auth": {"apiKeys": [{"name": "ci", "key": "k", "groups": ["bots"]}]},
           "groups": {"bots": {}, "bot": {}}, "principals": {"ci": {}}})");
  EXPECT_THAT(loaded().notices, testing::ElementsAre(testing::EndsWith(
                                    R"(groups.bot: applies to no API key; did you mean "bots"?)")));
}

TEST_F(Load, ExpandsVariablesOnce) {
  set_variable("WORD", "$HOME");
  set_variable("BLANK", "");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"${WORD}", "$HOME"},
      {"a$WORD/b", "a$HOME/b"},
      {"$NOT_SET", "$NOT_SET"},
      {"${NOT_SET:-x:-y}", "x:-y"},
      {"${BLANK}", ""},
      {"${BLANK:-${NOT_SET:-$WORD}}", "$HOME"},
      {"$ $1 $$ ${", "$ $1 $$ ${"},
      {"${env:WORD}", "${env:WORD}"},
  };
  for (const auto& [written, meant] : cases) {
    user(R"({"mcpServers": {"a": {"command": "x", "args": [")" + written + R"("]}}})");
    EXPECT_EQ(loaded().servers.at(0).args, Texts{meant});
  }
}

TEST_F(Load, NamesAnUnsetVariableUnlessTheCommandCanDoWithout) {
  user(R"({"mcpServers": {"a": {"command": "${NOT_SET}"}}, "permissions": {"deny": ["Bash"]}})");
  EXPECT_THAT(complaint(), testing::HasSubstr("a.command: the environment variable NOT_SET"));
  overrides.tolerant = true;
  EXPECT_EQ(loaded().rule_texts.deny, Texts{"Bash"});
}

TEST_F(Load, ReadsTheClassifier) {
  const std::string key_file = scratch.write("home/.autogate/key", "\xEF\xBB\xBFsecret\r\n");
  user(R"({"fastModel": "fast", "model": {"name": "main"}, "permissions": {"autoMode": {
    "classifier": {"provider": "anthropic", "apiKeyFile": "key",
                   "fallback": {"baseUrl": "http://h/v1", "model": "other"},
                   "timeouts": {"stage1Ms": 999, "stage2Ms": 1000}}}}})");
  const Settings settings = loaded();
  const Classifier& classifier = settings.classifier;
  EXPECT_EQ(classifier.endpoint.value().model, "fast");
  EXPECT_EQ(classifier.endpoint.value().api_key, "secret");
  EXPECT_EQ(classifier.fallback.value().api_key, "");
  EXPECT_EQ(classifier.stage1_timeout, 10s);
  EXPECT_EQ(classifier.stage2_timeout, 1s);
  EXPECT_THAT(settings.policy.places.own_state, testing::Contains(key_file));
}

TEST_F(Load, BoundsHints) {
  std::string many;
  std::string long_hint;
  for (int count = 0; count < 60; ++count) many += '"' + std::to_string(count) + "\",";
  for (int count = 0; count < 200; ++count) long_hint += "文";
  user(R"({"permissions": {"autoMode": {"environment": [)" + many +
       R"(], "hints": {"deny": ["old"], "softDeny": [")" + long_hint + R"(!"]}}}})");
  const Settings settings = loaded();
  EXPECT_EQ(settings.policy.hints.environment.size(), 50);
  EXPECT_EQ(settings.policy.hints.soft_deny, (Texts{long_hint, "old"}));
  EXPECT_EQ(settings.notices.size(), 2);
}

TEST_F(Load, CountsWorkspaceSettingsAsItsOwnOnceTheyExist) {
  const std::string name = "home/project/.autogate/settings.json";
  EXPECT_THAT(loaded().policy.places.own_settings,
              testing::Not(testing::Contains(scratch.path(name))));
  scratch.write(name, "{}");
  EXPECT_THAT(loaded().policy.places.own_settings, testing::Contains(scratch.path(name)));
}

TEST_F(Load, ProtectsHookPrograms) {
  user(R"({"hooks": {"PermissionRequest": [{"hooks": [{"command": "sh './my hook' && ~/b"}]}]}})");
  EXPECT_THAT(
      loaded().policy.places.own_settings,
      testing::IsSupersetOf({scratch.path("home/project/my hook"), scratch.path("home/b")}));
}

TEST_F(Load, DescribesAWrappedServerButKeepsAnotherServersCredentialsFromIt) {
  set_variable("TOKEN", "t");
  user(R"({"mcpServers": {"bare": {"pinTools": true, "headers": {"a": "1", "b": "1"}},
                          "full": {"url": "http://other", "headers": {"b": "1"}}}})");
  overrides.wrapped = {"bare", {}, "http://h/${TOKEN}", {{"A", "Bearer ${TOKEN}"}}, "sse"};
  const Server server = loaded().servers.at(0);
  EXPECT_TRUE(server.pin_tools);
  EXPECT_EQ(server.url + " " + server.transport, "http://h/t sse");
  EXPECT_EQ(server.headers, (StringMap{{"A", "Bearer t"}, {"b", "1"}}));

  overrides.wrapped->name = "full";
  EXPECT_EQ(loaded().servers.at(0).headers, (StringMap{{"A", "Bearer t"}}));
  overrides.wrapped->headers["A"] = "${NOT_SET}";
  EXPECT_THAT(complaint(), testing::HasSubstr("NOT_SET is not set"));
}

TEST_F(Load, WantsANameWhenARuleCouldMiss) {
  overrides.wrapped = {.command = {"some-server"}};
  user(R"({"permissions": {"deny": ["Bash", "mcp__server__drop"]}})");
  EXPECT_EQ(complaint(), "");
  user(R"({"permissions": {"deny": ["mcp__db__drop"]}})");
  EXPECT_THAT(complaint(), testing::HasSubstr("add --name"));
}

TEST_F(Load, TakesTheManagedExampleAndRunsNothingWithoutItsPolicy) {
  set_variable("LAPTOP_KEY", "k");
  set_variable("AUTOGATE_MANAGED_SETTINGS", AUTOGATE_SOURCE_DIR "/config/examples/managed.json");
  const Settings settings = loaded();
  EXPECT_TRUE(settings.servers.at(0).delegate);
  EXPECT_THAT(settings.lockdown, testing::HasSubstr("no good copy"));
}

TEST(SecureUrl, IsHttpsOrLoopback) {
  for (const char* url :
       {"https://id.example", "http://localhost:1/a", "http://127.8.0.1?a", "http://[::1]:80"}) {
    EXPECT_TRUE(is_secure_url(url)) << url;
  }
  for (const char* url : {"", "http://id.example", "http://127.0.0.1.example.com/",
                          "http://localhost@example.com", "http://a@localhost@example.com",
                          "http://localhost.example.com", "http://127.0.0.1:80@example.com"}) {
    EXPECT_FALSE(is_secure_url(url)) << url;
  }
}

}  // namespace
}  // namespace autogate::config
