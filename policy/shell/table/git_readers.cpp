#include "policy/shell/judges/judges.hpp"
#include "policy/shell/program.hpp"

namespace autogate::policy::shell {
namespace {

using Style = Program::Style;
using Reach = Effect::Reach;

constexpr std::string_view git_diff_options =
    "-wbaRzrW -pu:patch -U?patch -s:list -MCB? -SG=patch -I= --color-moved-ws? "
    "--output=write --stat|dirstat?list "
    "--name-only|name-status|numstat|shortstat|summary|compact-summary|raw|"
    "no-patch|quiet:list --patch|check|patch-with-stat|binary:patch "
    "--unified|word-diff|color-words?patch "
    "--color|color-moved|find-renames|find-copies|abbrev|relative|ignore-submodules? "
    "--diff-filter|diff-algorithm|inter-hunk-context|stat-width|src-prefix|dst-prefix= "
    "--no-color|no-ext-diff|no-textconv|no-renames|no-prefix|exit-code|minimal|patience|histogram|"
    "ignore-all-space|ignore-space-change|ignore-space-at-eol|ignore-cr-at-eol|ignore-blank-lines|"
    "function-context|full-index|text|pickaxe-regex|pickaxe-all";

constexpr std::string_view git_log_options =
    "-0123456789iEFPgmq -n= -c:patch -L=patch --notes|max-parents|min-parents? --objects "
    "--format|pretty|decorate|no-walk|branches|tags|remotes? "
    "--oneline|all|graph|reverse|follow|merges|no-merges|first-parent|abbrev-commit|"
    "no-abbrev-commit|no-abbrev|no-decorate|left-right|left-only|right-only|cherry|cherry-pick|"
    "cherry-mark|ancestry-path|topo-order|date-order|author-date-order|full-history|source|parents|"
    "children|boundary|simplify-by-decoration|all-match|invert-grep|regexp-ignore-case|"
    "extended-regexp|fixed-strings|perl-regexp|relative-date|walk-reflogs|no-notes|not|count|root|"
    "no-commit-id --cc:patch --grep=pattern "
    "--author|committer|since|after|until|before|max-count|skip|date|exclude=";

constexpr std::string_view git_ref_options =
    "-i --format|sort= --color|column? --no-color|no-column|ignore-case "
    "--list:list --contains|no-contains|merged|no-merged|points-at?list";

constexpr Program git_reading_programs[] = {
    {.names = "git status",
     .options = "-sbz -v:patch --verbose:patch -u? "
                "--short|branch|long|show-stash|no-renames|renames|ahead-behind "
                "--porcelain|untracked-files|ignored|ignore-submodules?",
     .operands = "judged...",
     .judge = judge_git_paths},
    {.names = "git log|rev-list|whatchanged|diff-tree",
     .options = git_log_options,
     .operands = "judged...",
     .shared_options = git_diff_options,
     .judge = judge_git_paths},
    {.names = "git show|range-diff",
     .options = git_log_options,
     .operands = "judged...",
     .shared_options = git_diff_options,
     .reach = Reach::tracked_tree,
     .judge = judge_git_paths},
    {.names = "git diff",
     .options = "--cached|staged|merge-base --no-index:tree",
     .operands = "judged...",
     .shared_options = git_diff_options,
     .reach = Reach::tracked_tree,
     .judge = judge_git_paths},
    {.names = "git diff-index|diff-files",
     .options = "--cached",
     .operands = "judged...",
     .shared_options = git_diff_options,
     .judge = judge_git_paths},
    // Any other first word of `git reflog` may be a subcommand that changes it.
    {.names = "git reflog",
     .options = git_log_options,
     .shared_options = git_diff_options,
     .judge = judge_git_paths},
    {.names = "git reflog show|HEAD|main|master",
     .options = git_log_options,
     .operands = "judged...",
     .shared_options = git_diff_options,
     .judge = judge_git_paths},
    {.names = "git stash list|show",
     .options = git_log_options,
     .operands = "judged...",
     .shared_options = git_diff_options,
     .judge = judge_git_paths},
    {.names = "git shortlog",
     .options = "-sne --summary|numbered|email|all|no-merges --since|until|after|before|author=",
     .operands = "judged...",
     .judge = judge_git_paths},
    {.names = "git blame|annotate",
     .options =
         "-wlsefnpt -L= -MC? --date= --contents=read --porcelain|line-porcelain|show-email|root",
     .operands = "judged...",
     .reach = Reach::tracked_tree,
     .judge = judge_git_paths},
    {.names = "git grep",
     .options = "-nilLcwvhHEFPGIoqpWaz0123456789 -ABCm= -e=pattern -f=pattern_file -O?line "
                "--open-files-in-pager?line --color? "
                "--after-context|before-context|context|max-count|max-depth= "
                "--line-number|ignore-case|files-with-matches|name-only|count|word-regexp|"
                "invert-match|extended-regexp|fixed-strings|perl-regexp|only-matching|cached|"
                "heading|break|full-name|show-function|function-context|and|or|not|all-match|"
                "no-color --untracked|no-index:tree",
     .operands = "pattern judged...",
     .reach = Reach::tracked_tree,
     .judge = judge_git_paths},
    {.names = "git cat-file",
     .options = "-p -tse:list",
     .operands = "judged...",
     .reach = Reach::tracked_tree,
     .judge = judge_git_paths},
    {.names = "git ls-files",
     .options = "-cdmoisuztv --cached|deleted|modified|others|ignored|stage|unmerged|directory|"
                "exclude-standard|error-unmatch|full-name|eol",
     .operands = "judged...",
     .judge = judge_git_files},
    {.names = "git ls-tree",
     .options = "-rdtlz --name-only|long|full-name|full-tree --abbrev? --format=",
     .operands = "judged...",
     .judge = judge_git_paths},
    {.names = "git check-ignore|check-attr",
     .options = "-vqna --verbose|no-index|all",
     .operands = "judged...",
     .judge = judge_git_paths},
    {.names = "git branch",
     .options = "-arv -l:list --all|remotes|verbose|show-current|no-abbrev",
     .operands = "text...",
     .shared_options = git_ref_options,
     .judge = judge_git_refs},
    {.names = "git tag",
     .options = "-l:list -n?list",
     .operands = "text...",
     .shared_options = git_ref_options,
     .judge = judge_git_refs},
    {.names = "git for-each-ref",
     .options = "--count=",
     .operands = "text...",
     .shared_options = git_ref_options,
     .judge = judge_git_revision},
    {.names = "git rev-parse",
     .options = "-q --short|abbrev-ref? --verify|quiet|symbolic|symbolic-full-name|show-toplevel|"
                "show-prefix|show-cdup|git-dir|git-common-dir|absolute-git-dir|is-inside-work-tree|"
                "is-bare-repository|is-shallow-repository|show-object-format --git-path=",
     .operands = "text...",
     .judge = judge_git_revision},
    {.names = "git merge-base",
     .options = "-a --all|is-ancestor|fork-point",
     .operands = "text...",
     .judge = judge_git_revision},
    {.names = "git describe|name-rev|show-ref|show-branch|cherry|count-objects",
     .options = "-vHq --tags|always|long|all|exact-match|contains|heads|head|verify|quiet|"
                "name-only|first-parent --dirty|abbrev|hash? --match=",
     .operands = "text...",
     .judge = judge_git_revision},
    {.names = "git symbolic-ref",
     .options = "-q --short|quiet",
     .operands = "text",
     .judge = judge_git_revision},
    {.names = "git worktree list", .options = "-v --porcelain", .judge = judge_git_revision},
    {.names = "git notes list", .operands = "text", .judge = judge_git_revision},
    {.names = "git submodule status", .options = "--recursive", .judge = judge_git_revision},
    {.names = "git remote", .options = "-v --verbose", .judge = judge_git_remote},
    {.names = "git remote get-url",
     .options = "--push|all",
     .operands = "text",
     .judge = judge_git_remote},
    {.names = "git config",
     .options = "-l --get|get-all|get-regexp|list|local|global|show-origin|show-scope|bool",
     .operands = "text text",
     .style = Style::ordered,
     .judge = judge_git_config},
    {.names = "git version"},
};

}  // namespace

std::span<const Program> git_readers() { return git_reading_programs; }

}  // namespace autogate::policy::shell
