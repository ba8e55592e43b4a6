#pragma once

#include <span>

#include "gateway/cli/command.hpp"

namespace autogate::cli {

/// Its own, and those that every command takes.
[[nodiscard]] std::vector<Parameter> parameters_of(const Command& command);

/// Runs the command that the arguments name, and returns its exit status. The command with an
/// empty name runs when they name none.
int run_command_line(std::span<const Command> commands, int argc, const char* const* argv);

}  // namespace autogate::cli
