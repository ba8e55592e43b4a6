#pragma once

#include "gateway/cli/command.hpp"

// Each is defined in its own file under commands/.
namespace autogate::cli {

Command stdio_command();
Command serve_command();
Command install_command();
Command uninstall_command();
Command doctor_command();
Command hook_command();
Command approve_command();
Command approvals_command();
Command console_command();
Command mode_command();
Command saved_command();
Command check_command();
Command explain_command();
Command eval_command();
Command log_command();
Command suggest_command();
Command trust_command();
Command login_command();
Command generate_command();

/// In the order in which help shows them.
inline std::vector<Command> all_commands() {
  return {stdio_command(),   serve_command(), install_command(), uninstall_command(),
          doctor_command(),  hook_command(),  approve_command(), approvals_command(),
          console_command(), mode_command(),  saved_command(),   check_command(),
          explain_command(), eval_command(),  log_command(),     suggest_command(),
          trust_command(),   login_command(), generate_command()};
}

}  // namespace autogate::cli
