#include <iostream>

#include "gateway/cli/commands.hpp"
#include "gateway/cli/usage.hpp"

namespace autogate::cli {
namespace {

int run_generate(const Invocation& given) {
  const std::string what = given.value("WHAT").value_or("");
  auto* write = manual_page;
  if (what == "bash") write = bash_completion;
  if (what == "zsh") write = zsh_completion;
  if (what == "fish") write = fish_completion;
  std::cout << write(all_commands()) << std::flush;
  return std::cout ? 0 : 1;
}

}  // namespace

Command generate_command() {
  return {.name = "generate",
          .summary = "Print the manual page, or a shell's completion script",
          .parameters = {{.name = "WHAT",
                          .help = "The page, or the shell",
                          .required = true,
                          .choices = {"man", "bash", "zsh", "fish"}}},
          .run = run_generate};
}

}  // namespace autogate::cli
