#pragma once

#include "policy/shell/invocation.hpp"
#include "policy/shell/step.hpp"

/// What the table's columns cannot say of a program.
namespace autogate::policy::shell {

// builtins.cpp
void judge_cd(Step& step, const Invocation& call);
void judge_popd(Step& step, const Invocation& call);
void judge_pwd(Step& step, const Invocation& call);
void judge_echo(Step& step, const Invocation& call);
void judge_printf(Step& step, const Invocation& call);
void judge_test(Step& step, const Invocation& call);
void judge_exit(Step& step, const Invocation& call);
void judge_jump(Step& step, const Invocation& call);
void judge_set(Step& step, const Invocation& call);
void judge_export(Step& step, const Invocation& call);
void judge_read(Step& step, const Invocation& call);
void judge_printenv(Step& step, const Invocation& call);

// utilities.cpp
void judge_cat(Step& step, const Invocation& call);
void judge_wc(Step& step, const Invocation& call);
void judge_tree(Step& step, const Invocation& call);
void judge_date(Step& step, const Invocation& call);
void judge_search(Step& step, const Invocation& call);
void judge_local_files(Step& step, const Invocation& call);
void judge_dd(Step& step, const Invocation& call);
void judge_download(Step& step, const Invocation& call);
void judge_mongo(Step& step, const Invocation& call);
void judge_bucket_removal(Step& step, const Invocation& call);

// scripts.cpp
void judge_sed(Step& step, const Invocation& call);
void judge_awk(Step& step, const Invocation& call);
void judge_jq(Step& step, const Invocation& call);

// find.cpp
void judge_find(Step& step, const Invocation& call);

// wrappers.cpp
void judge_shell(Step& step, const Invocation& call);
void judge_input_as_script(Step& step, const Invocation& call);
void judge_remote_input(Step& step, const Invocation& call);
void judge_switch_user(Step& step, const Invocation& call);
void judge_flock(Step& step, const Invocation& call);
void judge_after_dashes(Step& step, const Invocation& call);
void judge_env(Step& step, const Invocation& call);
void judge_command(Step& step, const Invocation& call);
void judge_xargs(Step& step, const Invocation& call);
void judge_parallel(Step& step, const Invocation& call);
void judge_each_as_line(Step& step, const Invocation& call);

// git.cpp
void judge_git(Step& step, const Invocation& call);
void judge_git_runner(Step& step, const Invocation& call);
void judge_git_paths(Step& step, const Invocation& call);
void judge_git_files(Step& step, const Invocation& call);
void judge_git_refs(Step& step, const Invocation& call);
void judge_git_revision(Step& step, const Invocation& call);
void judge_git_remote(Step& step, const Invocation& call);
void judge_git_config(Step& step, const Invocation& call);
void judge_git_restore(Step& step, const Invocation& call);
void judge_git_push(Step& step, const Invocation& call);

}  // namespace autogate::policy::shell
