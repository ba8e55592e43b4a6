#include "policy/shell/judges/judges.hpp"
#include "policy/shell/program.hpp"

namespace autogate::policy::shell {
namespace {

constexpr Program runner(std::string_view names, std::string_view options,
                         std::string_view operands = "command",
                         void (*judge)(Step&, const Invocation&) = nullptr) {
  return {.names = names,
          .options = options,
          .operands = operands,
          .style = Program::Style::ordered,
          .judge = judge};
}

constexpr std::string_view container_options =
    "-itd -euwvplhm= --env|env-file|user|workdir|volume|publish|name|network|mount|entrypoint|"
    "platform|label|hostname|memory|cpus|add-host|index=";

// Programs that run others. The guard and the rules look through them; the fast path does not.
constexpr Program running_programs[] = {
    runner("sudo|doas|run0|pkexec",
           "-is -ughpCrtTU= -D=directory --user|group|host|prompt= --chdir=directory", "judged...",
           judge_env),
    {.names = "su|runuser|sg",
     .options = "-sgGu= -c=line --command|session-command=line --shell|user=",
     .operands = "judged...",
     .judge = judge_switch_user},
    {.names = "script", .options = "-c=line --command=line", .operands = "write"},
    runner("ksh|mksh|ash|fish|csh|tcsh|rbash|yash", "-cs -o=", "judged...", judge_shell),
    runner("eval", "", "line"),
    runner("trap", "", "judged...", judge_each_as_line),
    runner("exec", "-a="),
    runner(
        "nohup|setsid|unbuffer|busybox|toybox|caffeinate|chronic|fakeroot|noglob|nocorrect|"
        "torsocks|proxychains|proxychains4|valgrind|firejail|dbus-run-session|catchsegv|cross-env",
        "", "judged...", judge_env),
    runner("ionice", "-cn= --class|classdata="),
    runner("taskset|chrt|chroot|gosu|su-exec|setarch|faketime", "", "text command"),
    runner("flock", "-wE= -c=line --timeout|wait=", "text judged...", judge_flock),
    runner("strace|ltrace", "-eospuEP="),
    runner("nsenter|unshare|setpriv|prlimit|numactl", "-tSG= --target|reuid|regid="),
    runner("systemd-run", "-upEM= --unit|property|setenv|on-active|on-calendar="),
    runner("xvfb-run", "-nsef="),
    runner("sshpass", "-pfd="),
    runner("watch", "-n= --interval=", "line"),
    runner("entr", "", "line"),
    runner("parallel", "-jnNPSaI= --jobs=", "judged...", judge_parallel),
    runner("at|batch", "", "text...", judge_input_as_script),
    runner("screen", "-SXpch=", "judged...", judge_each_as_line),
    runner("tmux new|new-session|new-window|neww|split-window|splitw|send-keys|send|run-shell|run",
           "-stncexy=", "judged...", judge_each_as_line),
    {.names = "concurrently|hyperfine|nodemon|watchexec",
     .options = "-x=line --exec|prepare|setup|cleanup=line",
     .operands = "judged...",
     .judge = judge_each_as_line},
    {.names = "nix-shell", .options = "--run|command=line", .operands = "text..."},

    // Launchers of tools.
    runner("npx|bunx|pnpx|uvx", "-p= -c=line --package|from|with= --call=line"),
    runner("npm|pnpm|yarn|bun exec|dlx|x", "-pw= -c=line --package|workspace= --call=line"),
    runner("uv|poetry|pipenv|pdm|hatch|rye|pixi|pipx|conda|mamba|micromamba run",
           "-np= --with|python|project|name|group|extra|env-file="),
    runner("bundle|asdf|rbenv|pyenv exec", ""),
    runner("direnv exec", "", "text command"),

    // Git.
    runner("git submodule foreach", "", "line", judge_git_runner),
    runner("git bisect run", "", "command", judge_git_runner),
    {.names = "git fetch|pull|ls-remote|archive",
     .options = "--upload-pack|exec=line --output=write",
     .operands = "text..."},
    {.names = "git rebase|difftool|filter-branch",
     .options = "-x=line --exec|extcmd|tree-filter|index-filter|msg-filter|env-filter=line",
     .operands = "text..."},

    // Other machines.
    runner("ssh|autossh", "-BbcDEeFIiJLlmOopQRSWw=", "text remote_line", judge_remote_input),
    runner("docker|podman|nerdctl|docker-compose exec|run", container_options, "text remote"),
    runner("docker|podman compose|container exec|run", container_options, "text remote"),
    {.names = "kubectl|oc exec|run|debug", .operands = "judged...", .judge = judge_after_dashes},
    {.names = "vagrant|fly|flyctl ssh",
     .options = "-cC=remote_line --command=remote_line",
     .operands = "text..."},
    {.names = "gcloud compute ssh", .options = "--command=remote_line", .operands = "text..."},
    runner("heroku run", "-ar= --app=", "remote_line"),
};

}  // namespace

std::span<const Program> runners() { return running_programs; }

}  // namespace autogate::policy::shell
