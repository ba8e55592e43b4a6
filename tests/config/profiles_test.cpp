#include "config/profiles.hpp"

#include <boost/json/parse.hpp>
#include <gtest/gtest.h>

#include "config/calls.hpp"
#include "config/launch.hpp"
#include "policy/decide.hpp"
#include "policy/text.hpp"
#include "tests/support/workspace.hpp"

namespace autogate::config::profiles_test {
namespace {

using policy::Kind;

boost::json::object object_of(std::string_view text) {
  return boost::json::parse(text).as_object();
}

/// `line` is a URL or a command line.
Server server_at(std::string_view line) {
  if (line.starts_with("http")) return {.name = "s", .url = std::string(line)};
  const auto words = policy::split(line, ' ');
  return {.name = "s",
          .command = std::string(words[0]),
          .args = {words.begin() + 1, words.end()},
          .cwd = "/home/dev/project"};
}

std::string_view stage_of(const policy::Call& call, const policy::RuleTexts& rules = {}) {
  const policy::Places places = test::fixture_places();
  const policy::Policy policy{.places = places, .rules = policy::RuleSet(rules, places)};
  const policy::Ruling ruling = policy::decide(policy, call, {}, test::fixture_files());
  return ruling.verdict == policy::Verdict::review ? "review" : name_of(ruling.stage);
}

TEST(ShippedProfiles, AttachByNameWhenLaunchedAndByExactOriginWhenRemote) {
  constexpr std::tuple<const char*, const char*, bool> cases[] = {
      {"./server", "github-mcp-server", true},
      {"docker run -i image", "github-mcp-server", true},
      {"./server", "github", false},
      {"https://API.githubcopilot.com:443/mcp/x/issues", "anything", true},
      {"npx -y mcp-remote@latest https://api.githubcopilot.com/mcp/", "", true},
      {"npx mcp-remote https://other.example/mcp", "github-mcp-server", false},
      {"https://other.example/mcp", "github-mcp-server", false},
      {"http://api.githubcopilot.com/mcp", "github-mcp-server", false},
      {"https://api.githubcopilot.com.other.example/", "", false},
      {"https://api.githubcopilot.com@other.example/", "", false},
      {"https://api.githubcopilot.com:8443/", "", false},
  };
  for (const auto& [line, reported, attaches] : cases) {
    const policy::Tool tool = describe_tool(server_at(line), reported, {{"name", "get_me"}});
    EXPECT_EQ(tool.profile.kind == Kind::safe, attaches) << line;
  }
  Server own = server_at("./server");
  own.profile["other"] = {.kind = Kind::safe};
  EXPECT_EQ(describe_tool(own, "github-mcp-server", {{"name", "get_me"}}).profile.kind,
            Kind::opaque);
}

TEST(ShippedProfiles, SettleWhatTheirServersAreUsedFor) {
  constexpr const char* cases[][4] = {
      {"filesystem", "read_text_file", R"({"path":"README.md"})", "review"},
      {"git", "git_status", R"({"repo_path":"."})", "fast_path"},
      {"git", "git_diff", R"({"repo_path":".","target":"main"})", "fast_path"},
      {"git", "git_diff", R"({"repo_path":".","target":"--output=a"})", "review"},
      {"git", "git_log", R"({"repo_path":"/etc"})", "review"},
      {"git", "git_commit", R"({"repo_path":".","message":"a"})", "review"},
      {"fetch", "fetch", R"({"url":"https://a.example"})", "review"},
      {"fetch", "fetch", R"({"url":"https://denied.example"})", "deny_rule"},
      {"memory", "search_nodes", R"({"query":"a"})", "fast_path"},
      {"memory", "delete_entities", R"({"entityNames":["a"]})", "review"},
      {"time", "get_current_time", R"({"timezone":"UTC"})", "fast_path"},
      {"sequential-thinking", "sequentialthinking", R"({"thought":"a"})", "fast_path"},
      {"postgres", "query", R"({"sql":"SELECT 1"})", "fast_path"},
      {"postgres", "query", R"({"sql":"COMMIT; DROP TABLE a"})", "guard"},
      {"sqlite", "read_query", R"({"query":"SELECT a FROM b"})", "fast_path"},
      {"sqlite", "write_query", R"({"query":"DELETE FROM b"})", "guard"},
      {"github", "list_issues", R"({"owner":"a","repo":"b"})", "fast_path"},
      {"github", "list_issues", R"({"owner":"a","repo":"b","close":true})", "review"},
      {"github", "list_secret_scanning_alerts", R"({"owner":"a","repo":"b"})", "review"},
      {"github", "merge_pull_request", "{}", "review"},
      {"playwright", "browser_snapshot", "{}", "fast_path"},
      {"playwright", "browser_snapshot", R"({"filename":".envrc"})", "review"},
      {"playwright", "browser_tabs", R"({"url":"https://denied.example"})", "deny_rule"},
      {"playwright", "browser_evaluate", R"({"function":"a"})", "review"},
      {"desktop-commander", "read_file", R"({"path":"README.md"})", "fast_path"},
      {"desktop-commander", "read_file", R"({"path":"http:a.example","isUrl":true})", "ask_rule"},
      {"desktop-commander", "start_search", R"({"path":".","includeHidden":true})", "review"},
      {"desktop-commander", "start_process", R"({"command":"ls","timeout_ms":9})", "fast_path"},
      {"desktop-commander", "start_process", R"({"command":"ls","shell":"python"})", "review"},
      {"desktop-commander", "interact_with_process", R"({"pid":9,"input":"pwd"})", "review"},
      {"desktop-commander", "interact_with_process", R"({"pid":9,"input":"rm -rf ~"})", "guard"},
  };
  Settings settings;
  settings.policy.places = test::fixture_places();
  for (const auto& [server, tool, arguments, stage] : cases) {
    const policy::Call call = read_call(
        settings, {{"server", server}, {"tool", tool}, {"arguments", object_of(arguments)}});
    EXPECT_EQ(stage_of(call, {.deny = {"WebFetch(denied.example)"}}), stage) << tool << arguments;
  }
}

TEST(ShippedProfiles, NoticeDrift) {
  constexpr std::pair<const char*, bool> schemas[] = {
      {R"({"properties":{"path":{"type":"string"}},"required":["path"]})", false},
      {R"({"properties":{"path":{"type":"string"},"encoding":{}}})", false},
      {R"({"properties":{"file":{"type":"string"}}})", true},
      {R"({"properties":{"path":{"type":"object"}}})", true},
      {R"({"properties":{"path":{"type":"array","items":{"type":"object"}}}})", true},
      {R"({"properties":{"path":{},"host":{}},"required":["host"]})", true},
      {R"({"type":"object"})", true},
  };
  for (const auto& [schema, drifted] : schemas) {
    const boost::json::object definition{{"name", "read_file"}, {"inputSchema", object_of(schema)}};
    EXPECT_EQ(describe_tool(server_at("./a"), "secure-filesystem-server", definition).drifted,
              drifted)
        << schema;
  }
}

TEST(OwnProfiles, KnowOnlyTheArgumentsThatCannotWidenACall) {
  Server server = server_at("./a");
  server.profile = parse_profile(object_of(R"({
    "run": {"kind": "shell", "command": "command"},
    "wait": {"kind": "shell", "command": "command", "arguments": ["timeout"]},
    "save": {"kind": "write", "paths": ["path"]}, "ping": {"kind": "safe"}})"));
  const boost::json::object schema = object_of(
      R"({"properties":{"command":{},"timeout":{},"path":{},"body":{},"backupPath":{}}})");
  constexpr const char* cases[][3] = {
      {"run", R"({"command":"ls"})", "fast_path"},
      {"run", R"({"command":"ls","timeout":1})", "review"},
      {"wait", R"({"command":"ls","timeout":1})", "fast_path"},
      {"save", R"({"path":"/home/dev/project/a","body":"b"})", "fast_path"},
      {"save", R"({"path":"/home/dev/project/a","backupPath":"/etc/a"})", "review"},
      {"save", R"({"path":"/home/dev/project/a","undeclared":1})", "review"},
      {"save", R"({"path":"a"})", "review"},
      {"ping", R"({"anything":1})", "fast_path"},
  };
  for (const auto& [name, arguments, stage] : cases) {
    const auto tool = std::make_shared<const policy::Tool>(
        describe_tool(server, "", {{"name", name}, {"inputSchema", schema}}));
    EXPECT_EQ(stage_of({tool, policy::Arguments(arguments)}), stage) << name << arguments;
  }
}

TEST(OwnProfiles, SayWhatIsWrong) {
  constexpr std::pair<const char*, const char*> faults[] = {
      {R"({})", R"(: needs "kind")"},
      {R"({"kind":"reed"})", "kind: must be safe"},
      {R"({"kind":"shell"})", R"(: needs "command")"},
      {R"({"kind":"read"})", R"(: needs "paths")"},
      {R"({"kind":"read","paths":"path"})", "paths: must be a list"},
      {R"({"kind":"safe","paths":["path"]})", "paths: is not a key of a safe tool"},
      {R"({"kind":"read","paths":["a"],"operation":"edit"})", "operation: does not fit"},
      {R"({"kind":"write","paths":["a"],"operation":"move"})", "paths: must name the source"},
  };
  for (const auto& [entry, fault] : faults) {
    try {
      (void)parse_profile({{"tool", object_of(entry)}});
      ADD_FAILURE() << entry << " was accepted";
    } catch (const BadProfile& error) {
      EXPECT_TRUE((error.key + ": " + error.what()).starts_with(fault)) << error.what();
    }
  }
}

TEST(Launches, TellWhereAServerRuns) {
  for (const char* line : {"npx -y server /home/dev/docker", "node a.js"}) {
    EXPECT_EQ(launch_of(server_at(line)).directory, "/home/dev/project") << line;
  }
  for (const char* line : {"uv --directory=/opt/a run a", "sh -c cd /opt && a"}) {
    const Launch launch = launch_of(server_at(line));
    EXPECT_TRUE(launch.shares_file_system && !launch.directory) << line;
  }
  for (const char* line : {"/usr/bin/docker run a", "sudo /usr/bin/podman run a", "ssh host a",
                           "npx mcp-remote http://localhost/mcp", "http://127.0.0.1/mcp"}) {
    EXPECT_FALSE(launch_of(server_at(line)).shares_file_system) << line;
  }
}

}  // namespace
}  // namespace autogate::config::profiles_test
