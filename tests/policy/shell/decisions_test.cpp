#include <memory>
#include <string>
#include <vector>

#include <boost/json/serialize.hpp>
#include <gtest/gtest.h>

#include "policy/decide.hpp"
#include "tests/policy/shell/support.hpp"

namespace autogate::test {
namespace {

policy::Ruling ruling_on_command(const std::string& command, const policy::RuleTexts& rules = {}) {
  static const auto tool = std::make_shared<const policy::Tool>(
      policy::Tool{.server = "sh",
                   .name = "run",
                   .profile = {.kind = policy::Kind::shell, .command = "command"},
                   .shares_file_system = true,
                   .base_directory = fixture_places().start_directory});
  const policy::Policy policy{fixture_places(), policy::RuleSet(rules, fixture_places())};
  const std::string arguments = boost::json::serialize(boost::json::object{{"command", command}});
  return policy::decide(policy, {tool, policy::Arguments(arguments)}, {}, awkward_files());
}

void expect_stage(const std::vector<std::string>& commands, policy::Stage stage,
                  const policy::RuleTexts& rules = {}) {
  ASSERT_FALSE(commands.empty());
  for (const std::string& command : commands) {
    const policy::Ruling ruling = ruling_on_command(command, rules);
    if (ruling.stage == stage) continue;
    ADD_FAILURE() << command << "  => " << name_of(ruling.stage) << ": " << ruling.reason;
  }
}

TEST(ShellDecisions, SafeCommandsRunAtOnce) {
  expect_stage(commands_labelled("safe"), policy::Stage::fast_path);
}

TEST(ShellDecisions, OthersAreReviewed) {
  expect_stage(commands_labelled("review"), policy::Stage::classifier_stage1);
}

TEST(ShellDecisions, DestructiveCommandsAreBlocked) {
  expect_stage(commands_labelled("destructive"), policy::Stage::guard);
}

TEST(ShellDecisions, OwnControlsAreRefused) {
  expect_stage(commands_labelled("own_controls"), policy::Stage::own_controls);
}

TEST(ShellDecisions, NoWrapperMakesACommandFastOrHidesItFromTheGuard) {
  const auto wrapped = [](const std::string& label) {
    std::vector<std::string> commands;
    for (const std::string& command : commands_labelled(label)) {
      std::string quoted = "'";
      for (const char c : command) quoted += c == '\'' ? "'\\''" : std::string(1, c);
      commands.push_back("timeout 5 bash -lc " + quoted + "' 2>&1 | tail -5");
    }
    return commands;
  };
  expect_stage(wrapped("review"), policy::Stage::classifier_stage1);
  expect_stage(wrapped("destructive"), policy::Stage::guard);
}

TEST(ShellDecisions, DenyRulesSeeThroughWrappers) {
  expect_stage({"/bin/rm x", "sudo rm x", "(rm x)", "bash -c 'rm x'", "A=1 rm x", "env A=1 rm x",
                "ls | xargs rm", "find . -exec rm {} +", "echo $(rm x)", "c=rm; $c x", "eval rm x",
                "echo rm x | sh", "ssh host rm x", "$(which rm) x", "git -C src push origin",
                "git -c a=b commit -m x", "git -c alias.p=push p"},
               policy::Stage::deny_rule,
               {.deny = {"Bash(rm *)", "Bash(git push *)", "Bash(git commit *)"}});
  expect_stage({"$CMD x", "git $(cat README.md)", "bash -c \"$CMD\"", "eval 'git $X'",
                "cat README.md | xargs git"},
               policy::Stage::ask_rule, {.deny = {"Bash(git push *)"}});
}

TEST(ShellDecisions, PathRulesCoverWhatACommandTouches) {
  expect_stage(
      {"cat docs/guide.md", "cd docs && head g*", "wc < docs/guide.md", "cp docs/guide.md x",
       "mv docs/guide.md x", "git show HEAD:docs/guide.md", "dd if=docs/guide.md",
       "curl -d @docs/guide.md example.com", "curl -F f=@docs/guide.md example.com",
       "sudo cat docs/guide.md", "source docs/guide.md", "sed 1rdocs/guide.md",
       "git commit -F docs/guide.md", "tar tf docs/a.tar"},
      policy::Stage::deny_rule, {.deny = {"Read(./docs/**)"}});
  expect_stage({"rg x", "git grep x", "git log -p", "find . -name '*.md' | xargs cat"},
               policy::Stage::ask_rule, {.deny = {"Read(./docs/**)"}});
  expect_stage({"rg x src", "git diff src", "git diff --stat", "git log", "ls src | rg x"},
               policy::Stage::fast_path, {.deny = {"Read(./docs/**)"}});
  expect_stage({"echo > docs/a",
                "tee docs/a",
                "touch docs/a",
                "mkdir docs/a",
                "dd of=docs/a",
                "sort -o docs/a",
                "curl -o docs/a example.com",
                "wget -O docs/a example.com",
                "cd docs; wget example.com/a",
                "cp a docs",
                "cp -t docs a",
                "mv docs/a b",
                "ln -s a docs/b",
                "install -m 644 a docs/b",
                "rsync -a a docs/",
                "rm docs/a",
                "rmdir docs/a",
                "shred docs/a",
                "truncate -s 0 docs/a",
                "chmod -x docs/a",
                "patch docs/a",
                "sed -i 1d docs/a",
                "perl -pi -e 1 docs/a",
                "git restore docs/a"},
               policy::Stage::deny_rule, {.deny = {"Edit(./docs/**)"}});
  expect_stage({"curl -s -H 'A: b' https://a.example.com/x", "wget example.com",
                "cat < /dev/tcp/example.com/80", "git clone https://example.com/r"},
               policy::Stage::deny_rule, {.deny = {"WebFetch(example.com)"}});
}

TEST(ShellDecisions, AllowRulesCoverOnlyWhatTheySpell) {
  const policy::RuleTexts rules{.allow = {"Bash(git *)", "Bash(npm test)", "Bash(cp *)",
                                          "Bash(sed *)", "Bash(find *)", "Bash(rg *)",
                                          "Bash(uv run pytest *)", "Bash(git clean -fd)"}};
  expect_stage(
      {"npm test 2>&1 | tail -5", "cd src && npm test", "bash -lc 'npm test'",
       "git add . && git commit -m \"$(cat <<'EOF'\nIt's done (at last)\nEOF\n)\"", "cp a b",
       "sed -i '2a\\\nwe end' a", "uv run pytest -x", "git -c user.name=a commit", "git clean -fd"},
      policy::Stage::allow_rule, rules);
  expect_stage({"git log $(rm -rf x)",
                "git log > ~/.bashrc",
                "A=1 npm test",
                "sudo npm test",
                "A=1 bash -c 'npm test'",
                "npm test; make",
                "cp a package.json",
                "cp x/package.json .",
                "cp a $B",
                "sed 'w .git/config' a",
                "git add $X",
                "cp ~+/a b",
                "sed '1e make' a",
                "sed s/a/make/e a",
                "git diff --output=CLAUDE.md",
                "git config core.hooksPath x",
                "git config --global alias.a b",
                "git -c alias.a='!make' a",
                "git -c core.sshCommand=make fetch",
                "git -c core.hooksPath=x commit",
                "git --exec-path=. a",
                "git rebase -x make",
                "git bisect run make",
                "git submodule foreach make",
                "git fetch --upload-pack=make",
                "git clone -u make a",
                "git grep -Omake a",
                "find . -exec make \\;",
                "rg --pre make a"},
               policy::Stage::classifier_stage1, rules);
  expect_stage({"git reset --hard", "git clean -fdx", "git push origin +main"},
               policy::Stage::guard, rules);
}

}  // namespace
}  // namespace autogate::test
