#include "policy/shell/judges/judges.hpp"
#include "policy/shell/program.hpp"

namespace autogate::policy::shell {
namespace {

using Style = Program::Style;
using Reach = Effect::Reach;

constexpr std::string_view grep_options =
    "-EFGPiyvwxcLloqsbHhnTZzaIU0123456789 -r:tree -R:links -ABCm= -e=pattern -f=pattern_file "
    "-d=tree --include=include --exclude=exclude --exclude-dir=skip --color|colour? "
    "--recursive:tree "
    "--dereference-recursive:links --regexp=pattern --file=pattern_file "
    "--after-context|before-context|context|max-count|binary-files|label|group-separator= "
    "--extended-regexp|fixed-strings|basic-regexp|perl-regexp|ignore-case|no-ignore-case|"
    "invert-match|word-regexp|line-regexp|count|files-with-matches|files-without-match|"
    "only-matching|quiet|silent|no-messages|byte-offset|with-filename|no-filename|line-number|"
    "initial-tab|null|null-data|text|line-buffered|no-group-separator";

constexpr std::string_view ripgrep_options =
    "-nNiSsFwxvcloqHIPUabp0 -L:links -ABCmMtTdjEr= -e=pattern -f=pattern_file -g=include -u:tree "
    "-.:hidden "
    "--pre|hostname-bin=line --files:list --glob=include --hidden:hidden --regexp=pattern "
    "--file=pattern_file --type-list|include-zero|no-unicode|no-column "
    "--no-ignore|no-ignore-vcs|no-ignore-parent|no-ignore-dot|unrestricted:tree --follow:links "
    "--type|type-not|after-context|before-context|context|max-count|max-columns|max-depth|"
    "max-filesize|color|colors|sort|sortr|replace|threads|encoding|engine|context-separator|"
    "field-match-separator= "
    "--line-number|no-line-number|ignore-case|smart-case|case-sensitive|fixed-strings|word-regexp|"
    "line-regexp|invert-match|count|count-matches|files-with-matches|files-without-match|"
    "only-matching|quiet|with-filename|no-filename|heading|no-heading|pcre2|multiline|"
    "multiline-dotall|text|binary|byte-offset|pretty|null|column|json|vimgrep|stats|trim|passthru|"
    "no-messages|no-config|max-columns-preview|sort-files|crlf|line-buffered|no-context-separator";

constexpr Program reading_programs[] = {
    // The shell's own.
    {.names = "true|false|:", .style = Style::own},
    {.names = "echo", .style = Style::own, .judge = judge_echo},
    {.names = "printf", .style = Style::own, .judge = judge_printf},
    {.names = "test|[|[[", .style = Style::own, .judge = judge_test},
    {.names = "exit", .style = Style::own, .judge = judge_exit},
    {.names = "continue|break", .judge = judge_jump},
    {.names = "export", .style = Style::own, .judge = judge_export},
    {.names = "cd|pushd", .options = "-L", .operands = "text", .judge = judge_cd},
    {.names = "pwd", .options = "-LP", .judge = judge_pwd},
    {.names = "set", .options = "-eux -o=", .judge = judge_set},
    {.names = "read", .options = "-r", .operands = "text...", .judge = judge_read},
    {.names = "type|which|whereis", .options = "-atpPb", .operands = "text..."},
    {.names = "printenv", .operands = "text...", .judge = judge_printenv},

    // Wrappers that add nothing to what they run.
    {.names = "sh|bash|dash|zsh",
     .options = "-cleuxs -o= --login|norc|noprofile",
     .operands = "judged...",
     .style = Style::ordered,
     .judge = judge_shell},
    {.names = "env",
     .options = "-i -u= -C=directory -S=line --ignore-environment --unset= --chdir=directory "
                "--split-string=line",
     .operands = "judged...",
     .style = Style::ordered,
     .judge = judge_env},
    {.names = "command|builtin",
     .options = "-pvV",
     .operands = "judged...",
     .style = Style::ordered,
     .judge = judge_command},
    {.names = "time",
     .options = "-pv -f= -o=write --output=write",
     .operands = "command",
     .style = Style::ordered},
    {.names = "timeout|gtimeout",
     .options = "-v -sk= --signal|kill-after= --preserve-status|foreground",
     .operands = "text command",
     .style = Style::ordered},
    {.names = "nice",
     .options = "-0123456789 -n= --adjustment=",
     .operands = "command",
     .style = Style::ordered},
    {.names = "stdbuf", .options = "-ioe=", .operands = "command", .style = Style::ordered},
    {.names = "xargs",
     .options = "-0rtx -nLPdIsE= -i? -a=pattern_file --null|no-run-if-empty|verbose --replace? "
                "--max-args|max-procs|delimiter= --arg-file=pattern_file",
     .operands = "judged...",
     .style = Style::ordered,
     .judge = judge_xargs},

    // Facts of the system.
    {.names = "whoami|arch|uptime|tty|groups|locale|sw_vers|lscpu"},
    {.names = "hostname", .options = "-s"},
    {.names = "id", .options = "-ugGnr"},
    {.names = "uname", .options = "-asnrvmpio --all|machine"},
    {.names = "nproc", .options = "--all"},
    {.names = "free", .options = "-bkmght"},
    {.names = "df", .options = "-hHkmiPTl --human-readable|total", .operands = "text..."},
    {.names = "lsb_release", .options = "-asirdc"},
    {.names = "getconf", .operands = "text"},
    {.names = "ps", .options = "-A -p="},
    {.names = "pgrep", .options = "-lxcno", .operands = "text"},
    {.names = "date",
     .options = "-uR -I? -d= -r=list --utc --date|rfc-3339= --iso-8601?",
     .operands = "text",
     .judge = judge_date},
    {.names = "sleep", .operands = "text"},
    {.names = "seq|expr|basename|dirname|tr", .style = Style::own},

    // Versions. Yarn, pnpm, Maven, Gradle and pytest are left out: they load the project's code.
    {.names = "node|npm|npx|bun|deno|tsc|ruby|gem|perl|php|docker|podman|gcc|g++|cc|clang|clang++|"
              "make|psql|redis-server|redis-cli|lua --version|-v"},
    {.names = "python|python2|python3|pip|pip3|uv|cargo|rustc|curl|wget|mysql|tmux|jq|rg "
              "--version|-V"},
    {.names = "git|gh|cmake|ninja|sqlite3|aws|ld|gdb|ruff|shellcheck|clang-format|nvcc|rsync|"
              "ffmpeg|pandoc --version"},
    {.names = "java|javac --version|-version"},
    {.names = "go|openssl version"},
    {.names = "go env", .operands = "text...", .judge = judge_printenv},

    // Names and sizes.
    {.names = "ls",
     .options = "-1aAbBcCdFfgGhHiklmnNopqQrRsStuUvxXZ@ -Iw= --color|classify? "
                "--sort|time|time-style|ignore|hide|format|block-size= "
                "--all|almost-all|directory|human-readable|recursive|reverse|size|inode|full-time|"
                "group-directories-first",
     .operands = "list..."},
    {.names = "tree",
     .options = "-adfFhsDpugirtvCnJ -LIP= --dirsfirst|noreport|gitignore|prune|du "
                "--charset|filelimit=",
     .operands = "list...",
     .judge = judge_tree},
    {.names = "du",
     .options = "-abchkmsSx -d= --max-depth|exclude|threshold= "
                "--all|summarize|human-readable|total|apparent-size",
     .operands = "list..."},
    {.names = "stat", .options = "-Ltf -c= --format|printf=", .operands = "list..."},
    {.names = "realpath|readlink", .options = "-femnqs --relative-to=list", .operands = "list..."},
    {.names = "find", .style = Style::own, .judge = judge_find},
    {.names = "fd|fdfind",
     .options = "-HIuisgFpa01 -etdES= -xX=line --exec|exec-batch=line "
                "--extension|type|max-depth|min-depth|exclude|size|color|"
                "max-results|changed-within= --hidden|no-ignore|ignore-case|case-sensitive|glob|"
                "fixed-strings|full-path|absolute-path|print0",
     .operands = "text list..."},

    // Contents.
    {.names = "cat",
     .options = "-AbeEnstTuv --number|number-nonblank|show-all|show-ends|squeeze-blank",
     .operands = "read...",
     .filters_with = "-",
     .judge = judge_cat},
    {.names = "head|tail",
     .options = "-qvfF0123456789 -nc= --lines|bytes= --quiet|verbose",
     .operands = "read...",
     .filters_with = "-n --lines -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"},
    {.names = "nl",
     .options = "-p -bnwsvihfl= --body-numbering|number-width=",
     .operands = "read..."},
    {.names = "wc",
     .options = "-clmwL --lines|words|bytes|chars|max-line-length",
     .operands = "read...",
     .judge = judge_wc},
    {.names = "sort",
     .options = "-bdfghiMnRrVcCmsuz -ktS= -o=write --output=write --compress-program=line "
                "--key|field-separator= "
                "--unique|reverse|numeric-sort|human-numeric-sort|version-sort|ignore-case|stable|"
                "general-numeric-sort|check",
     .operands = "read...",
     .filters_with = "-r -u -V -n -f"},
    {.names = "uniq",
     .options = "-cdDiu -fsw= --count|repeated|unique|ignore-case",
     .operands = "read write",
     .filters_with = "-"},
    {.names = "cut",
     .options = "-sn -bcdf= --bytes|characters|delimiter|fields|output-delimiter= "
                "--complement|only-delimited",
     .operands = "read..."},
    {.names = "tac|rev|zcat|bzcat|xzcat|cksum|sum", .operands = "read..."},
    {.names = "paste", .options = "-s -d=", .operands = "read..."},
    {.names = "comm", .options = "-123", .operands = "read read"},
    {.names = "join", .options = "-i -12jtaveo=", .operands = "read read"},
    {.names = "column", .options = "-tx -sco=", .operands = "read..."},
    {.names = "fold|fmt", .options = "-s -w=", .operands = "read..."},
    {.names = "expand|unexpand", .options = "-t=", .operands = "read..."},
    {.names = "od", .options = "-abcdosvx -AjNt= -w?", .operands = "read..."},
    {.names = "hexdump", .options = "-Cbcdovx -ns=", .operands = "read..."},
    {.names = "xxd",
     .options = "--l|s|c|g|len|cols= --p|ps|b|u|i|a|e|r",
     .operands = "read write",
     .style = Style::ordered_words},
    {.names = "strings", .options = "-a -nt=", .operands = "read...", .judge = judge_local_files},
    {.names = "base64|base32", .options = "-d -w= --decode --wrap=", .operands = "read"},
    {.names = "md5sum|sha1sum|sha224sum|sha256sum|sha384sum|sha512sum|b2sum",
     .options = "-bt --tag",
     .operands = "read..."},
    {.names = "shasum", .options = "-bt -a=", .operands = "read..."},
    {.names = "file",
     .options = "-bihL --brief|mime|mime-type|mime-encoding",
     .operands = "read..."},
    {.names = "cmp", .options = "-bls -n= --silent|quiet", .operands = "read read"},
    // It compares the files in two directories, even without `-r`.
    {.names = "diff",
     .options = "-uqrsNabBwiycpTtZE -UCWIx= --unified|context|color? --exclude|label|width= "
                "--brief|recursive|new-file|ignore-all-space|ignore-space-change|ignore-case|"
                "ignore-blank-lines|side-by-side|suppress-common-lines|strip-trailing-cr|"
                "report-identical-files",
     .operands = "read read",
     .reach = Reach::linked_tree},
    {.names = "grep|egrep|fgrep",
     .options = grep_options,
     .operands = "pattern read...",
     .filters_with = "-v -i -E -F -e -w -x -P",
     .judge = judge_search},
    {.names = "rg",
     .options = ripgrep_options,
     .operands = "pattern read...",
     .reach = Reach::visible_tree,
     .filters_with = "-v -i -F -e -w -x -S",
     .judge = judge_search},
    {.names = "sed|gsed",
     .options = "-nErsuz -e=pattern -f=pattern_file -i?in_place --expression=pattern "
                "--file=pattern_file --in-place?in_place --quiet|silent|regexp-extended|separate",
     .operands = "pattern read...",
     .judge = judge_sed},
    {.names = "awk|gawk|mawk|nawk",
     .options = "-Fv= -f=pattern_file",
     .operands = "pattern read...",
     .style = Style::ordered,
     .judge = judge_awk},
    {.names = "jq",
     .options = "-rcsSnejaCMR -f:pattern_file --arg|argjson=pair --slurpfile|rawfile=named_file "
                "--indent= --raw-output|compact-output|slurp|sort-keys|null-input|exit-status|"
                "join-output|raw-input|monochrome-output|tab",
     .operands = "pattern read...",
     .judge = judge_jq},

    // Archives, while they are only listed or printed.
    {.names = "tar",
     .options = "-vzjJ -t:needed -f=read -C=opaque -IF=line "
                "--to-command|use-compress-program|checkpoint-action|rsh-command=line "
                "--list:needed --file=read --gzip|verbose",
     .operands = "text...",
     .style = Style::tar,
     .may_write = true,
     .judge = judge_local_files},
    {.names = "unzip",
     .options = "-q -lt:needed",
     .operands = "read",
     .style = Style::ordered,
     .may_write = true,
     .judge = judge_local_files},
    {.names = "zipinfo", .options = "-1", .operands = "read", .judge = judge_local_files},
    {.names = "gzip|gunzip",
     .options = "-d -clt:needed --decompress --stdout|list:needed",
     .operands = "read...",
     .may_write = true},
};

}  // namespace

std::span<const Program> readers() { return reading_programs; }

}  // namespace autogate::policy::shell
