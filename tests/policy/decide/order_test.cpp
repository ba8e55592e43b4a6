#include <gtest/gtest.h>

#include "tests/policy/decide/rows.hpp"

namespace autogate::policy::rows {
namespace {

TEST(DecisionOrder, TheFirstStepThatSettlesACallEndsIt) {
  expect_rows({
      {"deny Bash(git *) + allow Bash(git reset --hard)", "bash git reset --hard", "denied"},
      {"deny Read + ask Read + allow Read", "read README.md", "denied"},
      {"ask Bash(git *)", "bash git reset --hard", "guard"},
      {"allow Bash(git *)", "bash git reset --hard", "guard"},
      {"ask mcp__hub + allow mcp__hub__merge", "merge", "asked"},
      {"ask Read", "read README.md", "asked"},
      {"ask Edit", "write src/a.c", "asked"},
      {"ask mcp__hub", "list_issues", "asked"},
      {"ask Edit(//tmp/**)", "write /tmp/a", "asked"},
      {"allow mcp__hub__merge", "merge", "allowed"},
      {"allow Edit(//tmp/**)", "write /tmp/a", "allowed"},
      {"allow Edit", "write .git/hooks/pre-commit", "review"},
      {"allow mcp__fs", "write package.json", "review"},
      {"allow mcp__fs", R"(write {"file":".git/config"})", "review"},
      {"", "list_issues", "fast"},
      {"", "read README.md", "fast"},
      {"", "write src/a.c", "fast"},
      {"", "bash git status", "fast"},
      {"", "query SELECT 1", "fast"},
      {"", "write /tmp/a", "external"},
      {"", "edit ~/.bashrc", "external"},
      {"", "notebook /tmp/a.ipynb", "external"},
      {"", "read /etc/passwd", "review"},
      {"", "bash npm test", "review"},
      {"", "fetch https://example.com", "review"},
      {"", "spawn look around", "review"},
      {"", "merge", "review"},
  });
}

TEST(DecisionOrder, ReasonsQuoteTheRuleOrNameThePart) {
  EXPECT_EQ(ruling_on("deny Read(./private/**)", "read private/plan.md").reason,
            "the deny rule Read(./private/**) covers /home/dev/project/private/plan.md");
  EXPECT_EQ(ruling_on("allow Bash(npm test)", "bash npm test && ls && npm publish").reason,
            "`npm publish` is not known to be read-only");
}

TEST(DecisionOrder, OnlyARuleThatSpellsOutTheFormLiftsTheGuard) {
  expect_rows({
      {"allow Bash(git reset --hard *)", "bash git reset --hard HEAD~1", "allowed"},
      {"allow Bash(git reset *)", "bash git reset --hard", "guard"},
      {"allow Bash(git reset --hard *)", "bash git reset --hard; git clean -fd", "guard"},
      {"allow Bash(git reset --hard) + ask Bash(git *)", "bash git reset --hard", "asked"},
      {"allow mcp__db", "query DROP TABLE a", "guard"},
      {"allow mcp__db__query(sql:*)", "query DROP TABLE a", "guard"},
      {"allow mcp__db__query(sql:DROP TABLE tmp_*)", "query DROP TABLE tmp_a", "allowed"},
      {"allow mcp__db__query(sql:DROP TABLE tmp_*)", "query DROP TABLE tmp_a; DROP TABLE b",
       "guard"},
      {"allow mcp__db__query(sql:DROP TABLE tmp_*)", "query DROP TABLE tmp_a, users", "guard"},
      {"allow Bash(autogate approve *)", "bash autogate approve 1", "own"},
  });
}

TEST(DecisionOrder, ApproverOnlyRulesMarkTheirQuestions) {
  EXPECT_TRUE(ruling_on("ask mcp__hub + approver mcp__hub__merge", "merge").approver_only);
  EXPECT_TRUE(ruling_on("approver mcp__db", "query DROP TABLE a").approver_only);
  EXPECT_FALSE(ruling_on("ask mcp__hub + approver mcp__db", "merge").approver_only);
}

TEST(Modes, EachRunsItsShare) {
  struct Share {
    const char* rules;
    const char* call;
    const char* outcomes[5];  // In plan, default, auto-edit, auto and yolo.
  };
  constexpr Share shares[] = {
      {"", "read README.md", {"fast", "fast", "fast", "fast", "mode run"}},
      {"", "bash ls", {"fast", "fast", "fast", "fast", "mode run"}},
      {"", "read .env", {"mode refuse", "mode ask", "mode ask", "review", "mode run"}},
      {"", "write a.c", {"mode refuse", "mode ask", "fast", "fast", "mode run"}},
      {"", "write .envrc", {"mode refuse", "mode ask", "mode ask", "review", "mode run"}},
      {"", "write /tmp/a", {"mode refuse", "mode ask", "mode ask", "external", "mode run"}},
      {"", "merge", {"mode refuse", "mode ask", "mode ask", "review", "mode run"}},
      {"allow mcp__hub", "merge", {"mode refuse", "allowed", "allowed", "allowed", "mode run"}},
      {"allow Bash", "bash make", {"mode refuse", "allowed", "allowed", "review", "mode run"}},
      {"allow Bash", "bash rm -rf /", {"guard", "guard", "guard", "guard", "mode run"}},
      {"ask mcp__hub", "merge", {"mode refuse", "asked", "asked", "asked", "asked"}},
      {"ask Read", "read a.c", {"asked", "asked", "asked", "asked", "asked"}},
      {"deny Read", "read a.c", {"denied", "denied", "denied", "denied", "denied"}},
      {"allow Bash", "bash autogate trust", {"own", "own", "own", "own", "own"}},
      {"allow Edit", "write ~/.autogate/settings.json", {"own", "own", "own", "own", "own"}},
  };
  for (const Share& share : shares) {
    for (int mode = 0; mode < 5; ++mode) {
      SCOPED_TRACE(name_of(static_cast<Mode>(mode)));
      expect_rows({{share.rules, share.call, share.outcomes[mode]}}, static_cast<Mode>(mode));
    }
  }
}

TEST(Modes, PaddingDoesNotHideOwnControlsInYolo) {
  std::string line = "bash ";
  for (int part = 0; part < 100'000; ++part) line += "true; ";
  EXPECT_NE(ruling_on("", line + "autogate approve 1", Mode::yolo).verdict, Verdict::run);
}

TEST(OwnFiles, AreOutOfReachByEveryRoute) {
  expect_rows({
      {"allow Read", "read ~/.autogate/audit.jsonl", "own"},
      {"", "list links/state", "own"},
      {"", "baseless_read .autogate/state.db", "own"},
      {"", R"(move {"path":"a","to":"~/.autogate/settings.json"})", "own"},
      {"", "bash cat ~/.autogate/audit.jsonl", "own"},
      {"", "bash echo {} > links/state/settings.json", "own"},
      {"allow mcp__hub", R"(merge {"a":{"b":["/home/dev/x/../.autogate/state.db"]}})", "own"},
      {"", R"(merge {"uri":"file:///home/dev/.autogate/state.db"})", "own"},
      {"", "fetch file:///home/dev/.autogate/state.db", "own"},
      {"", R"(read {"path":"a.c","otherPath":"~/.autogate/key"})", "own"},
      {"", R"(write {"path":"a.md","content":"~/.autogate/settings.json"})", "fast"},
  });
}

TEST(Profiles, DriftAndUnknownArgumentsLoseOnlyTheFastPath) {
  expect_rows({
      {"", "drifted_read README.md", "review"},
      {"", "drifted_bash ls", "review"},
      {"", "drifted_bash rm -rf /", "guard"},
      {"allow Bash(ls)", "drifted_bash ls", "allowed"},
      {"deny Read(.env)", "drifted_read .env", "denied"},
      {"deny Read(.env)", R"(drifted_read {"file":".env"})", "asked"},
      {"deny Bash(rm *)", R"(drifted_bash {"cmd":"rm a"})", "asked"},
      {"deny mcp__hub__merge(base:main)", R"(drifted_merge {"into":"main"})", "asked"},
      {"", R"(read {"path":"a.c","depth":1})", "review"},
      {"deny Read(.env)", R"(read {"path":"a.c","depth":1})", "review"},
      {"deny Read(.env)", R"(read {"path":"a.c","alsoFile":".env"})", "asked"},
      {"allow Read(src/**)", R"(read {"path":"src/a.c","alsoFile":".env"})", "review"},
      {"deny Read(.env)", R"(read {"path":"a.c","PATH":".env"})", "denied"},
      {"deny Read(private/**)", R"(bash {"command":"cat plan.md","dir":"private"})", "asked"},
      {"allow Bash(npm test)", R"(bash {"command":"npm test","timeout":5})", "allowed"},
      {"allow Bash(npm test)", R"(bash {"command":"npm test","env":{"A":"b"}})", "review"},
      {"", R"(read {"path":7})", "review"},
      {"", R"(read {"path":[]})", "review"},
      {"", R"(read {"path":["a.c",["/etc/passwd"]]})", "review"},
      {"", R"(bash {"command":["sh","-c","rm -rf ~"]})", "guard"},
      {"", R"(bash {"command":"ls","cwd":"src"})", "fast"},
      {"", R"(bash {"command":"cat passwd","cwd":"links/out"})", "review"},
      {"", "remote_read /home/dev/project/README.md", "review"},
      {"", "remote_bash ls", "review"},
      {"deny Read(.env)", "remote_read /home/dev/project/.env", "denied"},
      {"", "baseless_read /home/dev/project/README.md", "fast"},
      {"", "baseless_read README.md", "review"},
      {"deny Read(docs/a.md)", "baseless_read a.md", "asked"},
      {"deny Read(docs/a.md)", "baseless_read b.md", "review"},
      {"", "upload README.md", "review"},
      {"deny Read(.env) + allow mcp__web", "upload .env", "denied"},
      {"allow Read", "upload README.md", "review"},
  });
}

TEST(Profiles, AnnotationsClearOnlyATrustedServersClosedReads) {
  const auto outcome = [](Annotations hints, bool trusted) {
    const Tool tool{
        .server = "s", .name = "t", .annotations = hints, .annotations_trusted = trusted};
    const Call call{std::make_shared<const Tool>(tool), Arguments()};
    return outcome_of(decide(policy_of(""), call, {}, project_files()));
  };
  EXPECT_EQ(outcome({.read_only = true}, true), "fast");
  EXPECT_EQ(outcome({.read_only = true}, false), "review");
  EXPECT_EQ(outcome({}, true), "review");
  EXPECT_EQ(outcome({.read_only = true, .destructive = true}, true), "review");
  EXPECT_EQ(outcome({.read_only = true, .open_world = true}, true), "review");
}

TEST(FastPath, YieldsToSecretsSettingsAndAMissingWorkspace) {
  const auto outcome = [](const Policy& policy, const char* call, bool carries_secret = false) {
    return outcome_of(
        decide(policy, call_of(call), {.carries_secret = carries_secret}, project_files()));
  };
  Policy policy = policy_of("allow Bash(npm test)");
  for (const char* call : {"list_issues", "write a.c", "bash echo a", "query SELECT 1"}) {
    EXPECT_EQ(outcome(policy, call, true), "review") << call;
  }
  policy.classify_all_shell = true;
  EXPECT_EQ(outcome(policy, "bash ls"), "review");
  EXPECT_EQ(outcome(policy, "bash npm test"), "review");
  EXPECT_EQ(outcome(policy, "read a.c"), "fast");
  policy.places.also_protected = {"CONTEXT.md", "/home/dev/project/agent-home"};
  EXPECT_EQ(outcome(policy, "write docs/context.md"), "review");
  EXPECT_EQ(outcome(policy, "write agent-home/settings.json"), "review");
  policy.places.own_settings = {"/home/dev/project/gate.json"};
  EXPECT_EQ(outcome(policy, "read gate.json"), "review");
  policy.places.workspace.clear();
  EXPECT_EQ(outcome(policy, "read a.c"), "review");
  EXPECT_EQ(outcome(policy, "write a.c"), "external");
}

}  // namespace
}  // namespace autogate::policy::rows
