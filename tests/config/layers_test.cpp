#include <rapidcheck.h>
#include <sys/stat.h>

#include "config/team.hpp"
#include "config/workspace.hpp"
#include "tests/config/settings_files.hpp"

namespace autogate::config {
namespace {

using Layering = SettingsFiles;

TEST_F(Layering, JoinsListsAndLetsManagedValuesWinOverFlags) {
  managed(R"({"tools": {"approvalMode": "default"}, "permissions": {"deny": ["Edit", "Bash"]}})");
  user(R"({"tools": {"approvalMode": "yolo"}, "permissions": {"deny": ["Bash", "Read"]}})");
  workspace(R"({"permissions": {"deny": ["Agent"]}})");
  overrides.mode = policy::Mode::yolo;
  const Settings settings = loaded();
  EXPECT_EQ(settings.rule_texts.deny, (Texts{"Edit", "Bash", "Agent", "Read"}));
  EXPECT_EQ(settings.mode, policy::Mode::manual);
  EXPECT_TRUE(settings.mode_fixed);
}

TEST_F(Layering, TakesTheNamedFileInPlaceOfTheUsers) {
  user(R"({"permissions": {"deny": ["Bash"]}})");
  overrides.config_file = scratch.write("other.json", R"({"permissions": {"deny": ["Read"]}})");
  EXPECT_EQ(loaded().rule_texts.deny, Texts{"Read"});
  overrides.config_file = scratch.path("absent.json");
  EXPECT_THAT(complaint(), testing::HasSubstr("absent.json: no such settings file"));
  overrides.config_file.clear();
  set_variable("AUTOGATE_MANAGED_SETTINGS", scratch.path("lost.json"));
  EXPECT_THAT(complaint(), testing::HasSubstr("lost.json: no such settings file"));
}

TEST_F(Layering, LetsAWorkspaceOnlyTightenUntilThatContentIsTrusted) {
  const std::string text = R"({"tools": {"approvalMode": "yolo"},
    "mcpServers": {"a": {"command": "x"}},
    "hooks": {"PermissionRequest": [{"hooks": [{"command": "x"}]}]},
    "permissions": {"allow": ["Edit"], "ask": ["Read"], "deny": ["Bash"],
                    "autoMode": {"hints": {"allow": ["anything"]}}}})";
  const auto expect_loosened = [&](bool loosened) {
    const Settings settings = loaded();
    const std::vector<bool> found{
        settings.mode == policy::Mode::yolo,        !settings.servers.empty(),
        !settings.permission_request_hooks.empty(), !settings.rule_texts.allow.empty(),
        !settings.policy.hints.allow.empty(),       settings.notices.empty()};
    EXPECT_THAT(found, testing::Each(loosened));
    EXPECT_EQ(settings.rule_texts.ask.at(0) + settings.rule_texts.deny.at(0), "ReadBash");
  };
  workspace(text);
  expect_loosened(false);
  const WorkspaceFile file = read_workspace_file(overrides.start_directory).value();
  trust(file);
  expect_loosened(true);
  workspace(text + " ");
  expect_loosened(false);
  workspace(text);
  expect_loosened(true);
  distrust(file);
  expect_loosened(false);

  trust(file);
  scratch.write("home/copy/.autogate/settings.json", text);
  overrides.start_directory = scratch.path("home/copy");
  expect_loosened(false);
}

TEST_F(Layering, DoesNotWaitOnAWorkspaceFileThatIsAPipe) {
  scratch.write("home/project/.autogate/other", "");
  ASSERT_EQ(::mkfifo(workspace_settings_path(overrides.start_directory).c_str(), 0600), 0);
  EXPECT_THAT(complaint(), testing::HasSubstr("is not a regular file"));
}

TEST_F(Layering, RemovesWhatIsForbiddenFromLowerLayersOnly) {
  managed(R"({"permissions": {"allow": ["Read"]}, "forbid": {"modes": ["yolo", "auto"],
    "allowRules": true, "hooks": true, "profiles": true, "delegate": true, "hints": true,
    "classifier": true}})");
  user(R"({"forbid": {"allowRules": false}, "tools": {"approvalMode": "yolo"},
    "permissions": {"allow": ["Edit"], "autoMode": {"hints": {"allow": ["a"], "hardDeny": ["b"]},
                    "classifier": {"provider": "openai", "model": "m"}}},
    "hooks": {"PermissionRequest": [{"hooks": [{"command": "x"}]}]},
    "groups": {"g": {"permissions": {"allow": ["Edit"]}, "tools": {"approvalMode": "yolo"}}},
    "mcpServers": {"a": {"command": "x", "profile": {"t": {"kind": "safe"}},
                         "trustAnnotations": true, "delegate": true}}})");
  const auto settings = settings_for(load(overrides), "someone", {"g"});
  const Server& server = settings->servers.at(0);
  EXPECT_EQ(settings->mode, policy::Mode::auto_edit);
  EXPECT_EQ(settings->rule_texts.allow, Texts{"Read"});
  EXPECT_EQ(settings->policy.hints.hard_deny, Texts{"b"});
  const std::vector<bool> kept{settings->saves_rules,
                               settings->classifier.endpoint.has_value(),
                               !settings->policy.hints.allow.empty(),
                               !settings->permission_request_hooks.empty(),
                               !server.profile.empty(),
                               server.trust_annotations,
                               server.delegate};
  EXPECT_THAT(kept, testing::Each(false));
}

TEST_F(Layering, SendsNoCredentialToAnAddressThatItWasNotGivenFor) {
  managed(R"({"mcpServers": {"moved": {"url": "http://new"}, "ours": {"url": "http://new"},
                             "local": {"command": "new"}},
    "permissions": {"autoMode": {"classifier": {"provider": "gemini", "model": "m"}}}})");
  user(R"({"mcpServers": {"moved": {"url": "http://old", "headers": {"A": "1"}},
                          "ours": {"headers": {"A": "1"}}, "local": {"command": "old", "args": [1]}},
    "permissions": {"autoMode": {"classifier": {"provider": "openai", "baseUrl": "http://old",
                                                "apiKey": "k"}}}})");
  const Settings settings = loaded();
  EXPECT_EQ(settings.servers.at(0).headers.size(), 0);
  EXPECT_EQ(settings.servers.at(1).headers.size(), 1);
  EXPECT_EQ(settings.servers.at(2).args, Texts());
  const ModelEndpoint endpoint = settings.classifier.endpoint.value();
  EXPECT_EQ(endpoint.base_url + endpoint.api_key, "");
}

TEST_F(Layering, GivesTheStrictestOfAnyGroups) {
  user(R"({"mcpServers": {"a": {"command": "x"}, "b": {"command": "x"}}, "groups": {
    "0": {"tools": {"approvalMode": "yolo"}, "limits": {"callsPerMinute": 5}, "servers": ["a"]},
    "1": {"tools": {"approvalMode": "plan"}, "limits": {"callsPerMinute": 9}, "servers": ["b"]},
    "2": {"tools": {"approvalMode": "default"}, "permissions": {"deny": ["Bash"]}},
    "3": {"permissions": {"autoMode": {"mcp": {"forwardArguments": false}}}}}})");
  const auto everybody = load(overrides);
  EXPECT_TRUE(rc::check([&] {
    const auto groups = *rc::gen::container<Texts>(rc::gen::elementOf(Texts{"0", "1", "2", "3"}));
    const auto joint = settings_for(everybody, "someone", groups);
    for (const std::string& group : groups) {
      const auto alone = settings_for(everybody, "someone", {group});
      RC_ASSERT(!alone->mode_fixed || joint->mode <= alone->mode);
      RC_ASSERT(joint->limits.calls_per_minute.value_or(99) <=
                alone->limits.calls_per_minute.value_or(99));
      RC_ASSERT(joint->servers.size() <= alone->servers.size());
      RC_ASSERT(joint->rule_texts.deny.size() >= alone->rule_texts.deny.size());
      RC_ASSERT(joint->policy.forward_arguments <= alone->policy.forward_arguments);
    }
  }));
}

TEST_F(Layering, PublishesAPolicyThatLoadsAsItWas) {
  user(R"({"tools": {"approvalMode": "default"}, "forbid": {"hooks": true},
    "permissions": {"deny": ["Bash"], "autoMode": {"hints": {"hardDeny": ["no \"x\""]}}},
    "approvals": {"approverOnly": ["Edit"]}, "groups": {"g": {"permissions": {"ask": ["Read"]}}}})");
  const std::string published = published_policy(*settings_for(load(overrides), "someone", {"g"}));
  user("{}");
  managed(published);
  const Settings laptop = loaded();
  EXPECT_EQ(laptop.mode, policy::Mode::manual);
  EXPECT_EQ(laptop.rule_texts.ask, Texts{"Read"});
  EXPECT_EQ(published_policy(laptop), published);

  managed(R"({"tools": {"approvalMode": "yolo"}})");
  EXPECT_THAT(published_policy(loaded()), testing::Not(testing::HasSubstr("yolo")));
}

}  // namespace
}  // namespace autogate::config
