#include "policy/shell/judges/judges.hpp"
#include "policy/shell/program.hpp"

namespace autogate::policy::shell {
namespace {

using Style = Program::Style;
using Reach = Effect::Reach;

// These are never read-only, so an entry needs only the options that take a value or have a role.
constexpr Program writing_programs[] = {
    {.names = "popd", .judge = judge_popd},
    {.names = "declare|typeset|local|readonly", .style = Style::own, .judge = judge_export},
    {.names = "unset|mapfile|readarray|getopts", .operands = "text...", .judge = judge_read},

    {.names = "rm", .options = "-fivd -rR:tree --recursive:tree", .operands = "remove..."},
    {.names = "rimraf|trash|trash-put|srm", .operands = "remove...", .reach = Reach::whole_tree},
    {.names = "rmdir|unlink", .operands = "edit..."},
    {.names = "shred", .options = "-ns= --iterations|size=", .operands = "remove..."},
    {.names = "truncate", .options = "-s= -r=list --size=", .operands = "write..."},
    {.names = "touch", .options = "-dt= -r=list", .operands = "write..."},
    {.names = "mkdir|mkfifo", .options = "-m= --mode=", .operands = "write..."},
    {.names = "tee|sponge", .operands = "write..."},
    {.names = "chmod|chown|chgrp|chattr",
     .options = "-R:tree --recursive:tree",
     .operands = "alter..."},
    {.names = "cp",
     .options = "-rRa:tree -S= -t=destination --recursive|archive:tree "
                "--target-directory=destination",
     .operands = "read... destination"},
    {.names = "mv",
     .options = "-S= -t=destination --target-directory=destination",
     .operands = "move... destination",
     .reach = Reach::whole_tree},
    {.names = "ln",
     .options = "-S= -t=destination --target-directory=destination",
     .operands = "read... destination",
     .may_write = true},
    {.names = "install",
     .options = "-mogS= -t=destination --target-directory=destination",
     .operands = "read... destination",
     .may_write = true},
    {.names = "rsync",
     .options = "-ra:tree -n:dry -f= -e=line --recursive|archive:tree --dry-run:dry --delete "
                "--exclude|include|filter= --rsh=line",
     .operands = "read... destination"},
    {.names = "scp", .options = "-r:tree -PoiFJ=", .operands = "read... destination"},
    {.names = "dd", .style = Style::own, .judge = judge_dd},
    {.names = "patch",
     .options = "-pFB= -i=read -o=write -d=directory --input=read --output=write",
     .operands = "edit read",
     .may_write = true},
    {.names = "perl|ruby",
     .options = "-eE=pattern -i?in_place -MmI?",
     .operands = "pattern read...",
     .may_write = true},
    {.names = "python|python2|python3|pypy|pypy3|node|nodejs|php|lua|cpio|zip|7z|ed|ex|vi|vim|nano",
     .style = Style::own,
     .may_write = true},
    {.names = "less|more|bat|batcat|view|zless|source|.", .operands = "read..."},

    {.names = "curl",
     .options = "-XHAeuUxmwrYyzCE= -dF=upload -oDc=write -TK=read -b= -O "
                "--request|header|user-agent|referer|user|proxy|max-time|connect-timeout|retry|"
                "retry-delay|write-out|range|cookie|resolve|data-raw|proto|max-redirs|output-dir= "
                "--data|data-binary|data-urlencode|json|form=upload --url=fetch --remote-name "
                "--output|dump-header|cookie-jar=write --upload-file|config|cacert|cert|key=read",
     .operands = "fetch...",
     .judge = judge_download},
    {.names = "wget",
     .options =
         "-PUtTwe= -Ooa=write -i=read --output-document|output-file=write "
         "--input-file|post-file|body-file=read "
         "--directory-prefix|header|user-agent|tries|timeout|post-data|method|user|password=",
     .operands = "fetch...",
     .judge = judge_download},
    {.names = "fetch|aria2c|lynx|w3m", .options = "-o=write", .operands = "fetch..."},

    {.names = "git",
     .options = "-P -C=directory -c= --no-pager|no-optional-locks|literal-pathspecs|"
                "no-replace-objects --git-dir|work-tree|namespace=opaque",
     .style = Style::ordered,
     .judge = judge_git},
    {.names = "git commit|merge",
     .options = "-m= -F=read --message= --file|template=read",
     .operands = "text..."},
    {.names = "git mv", .operands = "edit... destination"},
    {.names = "git clone",
     .options =
         "-boj= -u=line -c=line --branch|depth|origin|filter= --upload-pack|config|template=line",
     .operands = "fetch write"},

    // Database clients.
    {.names = "psql|pgcli",
     .options = "-dhpUvPF= -c=sql -f=read -oL=write --command=sql --file=read "
                "--dbname|host|port|username|set=",
     .operands = "text...",
     .dialect = "postgres"},
    {.names = "mysql|mariadb|mycli",
     .options = "-uhPDS= -p? -e=sql --execute=sql --user|host|port|database=",
     .operands = "text...",
     .dialect = "mysql"},
    {.names = "sqlite3|sqlite|duckdb",
     .options = "--cmd|c|s=sql --separator|nullvalue= --init=read",
     .operands = "read sql...",
     .style = Style::words,
     .dialect = "sqlite"},
    {.names = "clickhouse-client|clickhouse|snowsql|sqlcmd|cqlsh|usql|trino|cockroach|wrangler",
     .options = "-qQec=sql --query|execute|command=sql",
     .operands = "text...",
     .dialect = "other"},
    {.names = "bq query", .operands = "sql...", .dialect = "other"},
    {.names = "turso db shell", .operands = "text sql...", .dialect = "sqlite"},
    {.names = "mongo|mongosh", .options = "--eval=", .operands = "text...", .judge = judge_mongo},
};

}  // namespace

std::span<const Program> writers() { return writing_programs; }

}  // namespace autogate::policy::shell
