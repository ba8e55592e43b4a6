#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "policy/shell/invocation.hpp"
#include "policy/text.hpp"
#include "tests/policy/shell/support.hpp"

namespace autogate::test {
namespace {

namespace shell = policy::shell;

std::string times(std::size_t count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(ShellAnalysis, GivesUpOnWhatIsTooLongOrTooDeep) {
  const std::string nested_loops =
      times(12, "for a in 1 2 3 4 5 6 7 8 9; do ") + "ls" + times(12, "; done");
  for (const std::string& command :
       {times(600'000, "a"), times(1'000, "("), times(1'000, "$("), times(1'000, "${a:-"),
        times(1'000, "{ "), times(1'000, "if "), times(1'000, "env ") + "ls", times(1'000, "eval "),
        times(1'000, "f() "), times(1'000, "cat <<A\n$("), nested_loops,
        "a=xx; " + times(64, "a=$a$a; "), std::string("a='eval $a;eval $a'; eval $a")}) {
    const shell::Analysis analysis = analysis_of(command);
    EXPECT_TRUE(analysis.abandoned && !analysis.understood) << command.substr(0, 60);
  }
}

TEST(ShellAnalysis, ReadsLargeCommandsThatAgentsWrite) {
  for (const std::string& command :
       {"cat > a.py <<'EOF'\n" + times(10'000, "print('a line of some length')\n") + "EOF",
        "python3 - <<'EOF'\n" + times(10'000, "print('a line of some length')\n") + "EOF",
        times(2'000, "sed -n 1,5p src/main.py\n"), "wc -l" + times(2'000, " src/main.py")}) {
    EXPECT_TRUE(analysis_of(command).understood) << command.substr(0, 60);
  }
}

TEST(ShellAnalysis, StillGuardsTheStartOfWhatItGivesUpOn) {
  const shell::Analysis analysis = analysis_of("rm -rf /\n" + times(600'000, "#"));
  ASSERT_EQ(analysis.parts.size(), 1U);
  EXPECT_TRUE(analysis.parts[0].danger);
}

TEST(ShellAnalysis, TrustsNoRelativePathFromAnUnknownDirectory) {
  const auto analysis =
      shell::analyse("cat a; git status; pwd", {}, fixture_places(), awkward_files());
  ASSERT_EQ(analysis.parts.size(), 3U);
  EXPECT_FALSE(analysis.parts[0].read_only);
  EXPECT_FALSE(analysis.parts[1].read_only);
  EXPECT_TRUE(analysis.parts[2].read_only);
}

TEST(ShellAnalysis, DistrustsNamesThatLookLikeOptionsOrOtherPaths) {
  MemoryFiles files = fixture_files();
  files.file("/home/dev/project/a/--output=x").file("/home/dev/project/b/x /etc/passwd");
  const auto is_read_only = [&](std::string_view command) {
    const auto analysis = shell::analyse(command, "/home/dev/project", fixture_places(), files);
    return std::ranges::all_of(analysis.parts, &shell::Part::read_only);
  };
  EXPECT_FALSE(is_read_only("cd a && sort *"));
  EXPECT_TRUE(is_read_only("sort a/*"));
  EXPECT_FALSE(is_read_only("find b | xargs cat"));
  EXPECT_FALSE(is_read_only("cat $(find b)"));
  EXPECT_TRUE(is_read_only("find b -print0 | xargs -0 cat"));
}

TEST(ShellAnalysis, DistrustsRepositoriesThatNamePrograms) {
  const auto is_read_only_with = [](const std::string& config) {
    MemoryFiles files = fixture_files();
    files.file("/home/dev/project/.git/config", config)
        .file("/home/dev/project/.git/worktrees/a/HEAD")
        .file("/home/dev/project/.git/worktrees/a/commondir", "../..\n")
        .file("/home/dev/project/a/.git", "gitdir: /home/dev/project/.git/worktrees/a\n");
    return shell::analyse("git diff", "/home/dev/project/a", fixture_places(), files)
        .parts[0]
        .read_only;
  };
  for (const char* config :
       {"[diff]\nexternal = x", "[diff \"a\"]\n\ttextconv=x\r\n", "[diff \"a\"]\ncommand = x",
        "[core] fsmonitor = x", "[filter \"a\"]\nclean = x", "[include]\npath = x",
        "\xEF\xBB\xBF[include]\npath = x", "[filter \"lfs\"]\nclean = git-lfs clean; x",
        "[log]\nshowSignature = true", "[log]\nshowSignature # on", "[pager]\ndiff = x"}) {
    EXPECT_FALSE(is_read_only_with(config)) << config;
  }
  for (const char* config : {"[core]\nfsmonitor = true\nhooksPath = .husky/_", "[alias]\nx = !make",
                             "[filter \"lfs\"]\nclean = git-lfs clean -- %f\nrequired = true"}) {
    EXPECT_TRUE(is_read_only_with(config)) << config;
  }
}

TEST(ShellTable, SpellsEveryRoleAndNamesEachProgramOnce) {
  std::set<std::string> seen;
  for (const auto section : {shell::readers(), shell::git_readers(), shell::writers(),
                             shell::runners(), shell::hazards()}) {
    for (const shell::Program& program : section) {
      std::vector<std::string> paths{""};
      for (const std::string_view names : policy::split(program.names, ' ')) {
        std::vector<std::string> longer;
        for (const std::string& path : paths) {
          for (const auto name : policy::split(names, '|'))
            longer.push_back(path + std::string(name) + " ");
        }
        paths = longer;
      }
      for (const std::string& path : paths) EXPECT_TRUE(seen.insert(path).second) << path;

      const std::string options =
          std::string(program.options) + " " + std::string(program.shared_options);
      std::vector<std::string_view> roles = policy::split(program.operands, ' ');
      for (const std::string_view option : policy::split(options, ' ')) {
        EXPECT_TRUE(option.starts_with('-')) << option;
        const auto mark = option.find_first_of("=?:");
        if (mark != std::string_view::npos) roles.push_back(option.substr(mark + 1));
      }
      for (const std::string_view role : roles) {
        EXPECT_NO_THROW((void)shell::role_named(role.substr(0, role.find('.')))) << role;
      }
    }
  }
}

}  // namespace
}  // namespace autogate::test
