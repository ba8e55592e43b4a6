#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mcp/async.hpp"
#include "mcp/descriptor.hpp"
#include "mcp/result.hpp"

namespace autogate::mcp {

struct Launch {
  std::string command;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  bool inherits_environment = true;  ///< If not, it gets a minimal one.
  std::string directory;
};

struct Exit {
  int status = 0;  ///< As a shell reports it: 128 plus the signal, after one.
  int signal = 0;

  /// Such as "exited with status 3".
  [[nodiscard]] std::string describe() const;
};

/// A program and whatever it starts. All of it is killed when this object, or this process, ends.
class Process {
 public:
  enum class Errors { inherited, piped };
  struct Started;

  /// Looks the command up in the PATH that the program will get.
  [[nodiscard]] static Result<Started> start(const Executor& executor, const Launch& launch,
                                             Errors errors);

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Empty if it still runs.
  Task<std::optional<Exit>> wait(std::stop_token stop = {}, Deadline deadline = never);

  /// For after its input was closed: waits for `grace`, terminates, waits twice as long, and kills.
  Task<> stop(Clock::duration grace);

  /// Lets whatever still runs live on.
  void release();

 private:
  class Group;
  explicit Process(std::shared_ptr<Group> group) : group_(std::move(group)) {}

  std::shared_ptr<Group> group_;
};

struct Process::Started {
  std::unique_ptr<Process> process;
  Descriptor input;
  Descriptor output;
  Descriptor errors;  ///< If piped.
};

struct ProgramOutput {
  int exit_status = 0;
  std::string out;
  std::string err;
};

/// Runs a program to its end with `input` on stdin. At `deadline` or `stop` it is killed, with
/// whatever it started, and that is a failure. So is output of more than 8 MiB.
Task<Result<ProgramOutput>> run_program(std::vector<std::string> command, std::string directory,
                                        std::string input, Deadline deadline, std::stop_token stop);

}  // namespace autogate::mcp
