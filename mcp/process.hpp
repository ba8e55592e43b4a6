#pragma once

#include <string>
#include <vector>

#include "mcp/async.hpp"
#include "mcp/result.hpp"

namespace autogate::mcp {

struct ProgramOutput {
  int exit_status = 0;
  std::string out;
  std::string err;
};

/// Runs a program to its end with `input` on stdin. At `deadline` or `stop` it is killed, with
/// whatever it started, and that is a failure.
Task<Result<ProgramOutput>> run_program(std::vector<std::string> command, std::string directory,
                                        std::string input, Deadline deadline, std::stop_token stop);

}  // namespace autogate::mcp
