#include <csignal>

#include "gateway/cli/command_line.hpp"
#include "gateway/cli/commands.hpp"
#include "mcp/platform.hpp"

int main(int argc, char** argv) {
  // A peer that has gone, or a file at its size limit, shows as a failed write.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  autogate::mcp::platform::keep_spare_memory();
  return autogate::cli::run_command_line(autogate::cli::all_commands(), argc, argv);
}
