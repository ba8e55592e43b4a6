#include <gtest/gtest.h>

#include "tests/policy/decide/rows.hpp"

namespace autogate::policy::rows {
namespace {

TEST(Workspace, MembershipIsTestedThroughSymlinks) {
  expect_each("", "write", "fast",
              {"links/src/new/a.c", "/mnt/project/src/a.c", "src/../a.c", "../project/a.c",
               "~/project/a.c", "src/a b.c", "src/日本語.c", "src/café.c", "app/$id.tsx", "a/b:c"});
  expect_each("", "write", "external",
              {"links/out/new/a", "links/dangling", "../project-old/a", "..", "links/out/../a",
               "src/../../a", "~", "/"});
  expect_each("", "read", "review",
              {"links/out/passwd", "links/loop", "links/env", "links/deep/../../.env",
               "links/deep/../../../project/.env"});
}

TEST(Workspace, APathThatAServerMayRespellIsNotFast) {
  expect_each("", "read", "review",
              {" src/main.c", "src/main.c\n", "'.env'", "~root/a", "$HOME/a", "C:/a", "http:a.org",
               "file:///etc/passwd", "src\\..\\.env", "twins/caf\u00E9", "twins/cafe\u0301",
               "\u212Aubeconfig", ".e\u200Cnv", "\u017Fecrets.json", R"({"path":".env\u0000.c"})",
               R"({"path":"a\ud800"})"});
}

TEST(ProtectedPaths, AreReviewedInAnyCaseAndAtAnyDepth) {
  for (const std::string name : {".git",
                                 ".git/config",
                                 ".husky/pre-push",
                                 ".github/workflows/ci.yml",
                                 "package.json",
                                 ".npmrc",
                                 "Makefile",
                                 "GNUmakefile",
                                 "justfile",
                                 ".justfile",
                                 "Taskfile.yml",
                                 "Taskfile.yaml",
                                 "QWEN.md",
                                 "AGENTS.md",
                                 "QWEN.local.md",
                                 ".mcp.json",
                                 ".qwen/settings.json",
                                 ".qwen/settings.local.json",
                                 ".qwen/skills/a/SKILL.md",
                                 ".qwen/.env",
                                 ".envrc",
                                 ".gitlab-ci.yml",
                                 ".vscode/tasks.json",
                                 ".pre-commit-config.yaml",
                                 ".cargo/config.toml",
                                 ".autogate/settings.json",
                                 ".claude/settings.json",
                                 ".claude/settings.local.json",
                                 ".claude.json",
                                 "CLAUDE.md",
                                 "CLAUDE.local.md",
                                 ".codex/config.toml",
                                 ".codex/hooks.json",
                                 ".gemini/settings.json",
                                 "GEMINI.md",
                                 "opencode.json",
                                 "opencode.jsonc",
                                 ".opencode/plugins/a.js",
                                 ".cursor/mcp.json",
                                 ".cursor/hooks.json",
                                 ".cursorrules",
                                 ".vscode/mcp.json",
                                 ".github/hooks/a.json",
                                 ".github/copilot-instructions.md",
                                 "claude_desktop_config.json"}) {
    std::string upper = "pkg/a/" + name;
    for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
    expect_each("allow Edit", "write", "review", {name.c_str(), upper.c_str()});
  }
  expect_each(
      "", "write", "review",
      {"links/hooks/pre-commit", "a/../.git//./hooks/a", "bare/HEAD", ".claude/worktrees/a/.git",
       ".claude/worktrees/a/CLAUDE.md", ".claude/worktrees/../settings.json"});
  expect_each("", "write", "fast",
              {".gitignore", ".github/ISSUE_TEMPLATE/bug.md", "docs/workflows/a.md", "git/a.c",
               "package.json.md", "my-package.json", ".claude/worktrees/a/src/a.c"});
  expect_each("", "read", "fast", {"package.json", ".github/workflows/ci.yml", "CLAUDE.md"});
}

TEST(ProtectedPaths, CannotBeReachedInTwoSteps) {
  expect_each("", "move", "review",
              {R"({"path":"tools","to":".github"})", R"({"path":"later","to":".github"})",
               R"({"path":".github","to":"old"})", R"({"path":".env","to":"a.txt"})",
               R"({"path":"ignored","to":"docs/a"})", R"({"path":"links/env","to":"a"})",
               R"({"path":"a.txt","to":".gitignore"})", R"({"path":"a"})"});
  expect_rows({
      {"", R"(move {"path":"src/lib","to":"lib"})", "fast"},
      {"", R"(write {"path":"a/.gitignore","content":"\u0021.env\n"})", "review"},
      {"", "apply_patch *** Update File: src/a.c\n+a", "fast"},
      {"", "apply_patch *** Update File: a.c\n*** Move to: .git/hooks/a", "review"},
      {"", "apply_patch no files", "review"},
      {"", "apply_patch *** Update File: .gitignore\n+!.*", "review"},
      {"", R"(edit {"path":".gitignore","edits":[{"newText":"a\n!/.aws/"}]})", "review"},
      {"", R"(write {"path":".gitignore","content":".env*\n!.env.example\n!a/.keep"})", "fast"},
  });
}

TEST(SecretFiles, AreToldFromTheirLookAlikes) {
  expect_each("", "read", "review",
              {".env",
               ".ENV",
               "a/.env.local",
               ".env.production.js",
               ".env~",
               ".env-old",
               "prod.env",
               ".envrc",
               ".npmrc",
               ".netrc.bak",
               ".git/config",
               ".git-credentials",
               "id_rsa",
               "keys/id_ed25519_deploy",
               "tls/server.key",
               "tls/server.key~",
               "a.pem",
               "a.p12",
               "a.jks",
               ".aws/config",
               ".ssh/config",
               ".kube/config",
               ".docker/config.json",
               "config/credentials.yml.enc",
               "client_secret_1.json",
               "serviceAccountKey.json",
               "gcp-key.json",
               "app-firebase-adminsdk-a1.json",
               "secrets/db.txt",
               "k8s/secret.yaml",
               "terraform.tfstate.backup",
               "prod.tfvars",
               ".pgpass",
               "api_token.txt"});
  expect_each(
      "", "read", "fast",
      {".env.example", ".env.sample", "secrets.example.json", "id_rsa.pub", "src/environment.ts",
       "src/env.d.ts", "src/secrets.py", "docs/secrets.md", "src/tokenizer.rs",
       "design/tokens.json", "img/password.svg", "src/keyboard.json", ".gitignore", ".git/HEAD"});
  expect_rows({{"", "write .env", "review"}, {"", "list .", "fast"}});
}

TEST(Searches, AreFastUnlessTheyWouldReadASecret) {
  expect_rows({
      {"", "search .", "fast"},
      {"", "search .env", "review"},
      {"", R"(search {"path":".","glob":"*.{c,h}"})", "fast"},
      {"", R"(search {"path":".","glob":""})", "fast"},
      {"", R"(search {"path":".","glob":"*"})", "review"},
      {"", R"(search {"path":".","glob":".en?"})", "review"},
      {"", R"(search {"path":".","glob":"*.c .env"})", "review"},
      {"", R"(search {"path":".","glob":"*.c|.env"})", "review"},
      {"", R"(search {"path":"ignored","glob":"*.json"})", "review"},
      {"", R"(glob {"path":".","glob":"**/*.c"})", "fast"},
      {"", R"(glob {"path":".","glob":"../*"})", "review"},
      {"", R"(glob {"path":".","glob":"{a,/etc/*}"})", "review"},
      {"", "search_all src", "fast"},
      {"", "search_all .", "review"},
      {"", "search_all links", "fast"},
      {"", "search_links links", "review"},
      {"", "search_hidden .", "review"},
      {"", R"(diff {"path":".","revision":"HEAD~2"})", "fast"},
      {"", R"(diff {"path":".","revision":"--output=a"})", "review"},
      {"", R"(diff {"path":".","revision":"HEAD:.env"})", "review"},
      {"", "diff vendor/evil", "review"},
  });
  test::MemoryFiles files = project_files();
  files.file("/home/dev/project/.gitignore", "ignored/\r\n.env\r\n");
  expect_rows({{"", "search_hidden .", "fast"}, {"", "search_all .", "review"}}, Mode::automatic,
              files);
  files.file("/home/dev/project/src/.gitignore", "*.c\n!main.c\n");
  expect_rows({{"deny Read(src/lib/**)", "search src", "fast"},
               {"deny Read(src/main.c)", "search src", "asked"}},
              Mode::automatic, files);
}

TEST(Searches, OfTrackedFilesGoByTheIndex) {
  std::string index("DIRC\0\0\0\2\0\0\0\1", 12);
  index += std::string(60, '\0') + std::string("\0\12src/main.c", 12) + std::string(8 + 20, '\0');
  test::MemoryFiles files = project_files();
  const Row without_index{"deny Read(private/**)", "diff .", "asked"};
  expect_rows({without_index}, Mode::automatic, files);
  files.file("/home/dev/project/.git/index", index);
  expect_rows(
      {{"deny Read(private/**)", "diff .", "fast"}, {"deny Read(src/*.c)", "diff .", "asked"}},
      Mode::automatic, files);
  files.file("/home/dev/project/.git/index", index.substr(0, 70));
  expect_rows({without_index}, Mode::automatic, files);
}

TEST(Limits, HugeCallsAreNotFast) {
  std::string many = R"(read {"path":["a")";
  for (int path = 0; path < 20'000; ++path) many += R"(,"a")";
  EXPECT_EQ(outcome_of(ruling_on("", many + "]}")), "review");
  EXPECT_EQ(outcome_of(ruling_on("deny Read(.env)", many + R"(,".env"]})")), "denied");
}

}  // namespace
}  // namespace autogate::policy::rows
