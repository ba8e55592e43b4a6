#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "mcp/descriptor.hpp"
#include "mcp/result.hpp"

// What is particular to the operating system.
namespace autogate::mcp::platform {

struct ProcessInfo {
  int pid = 0;
  std::uint64_t started = 0;  ///< With `pid`, tells this process from a later one.
  std::vector<std::string> command_line;
};

/// This process's parent, its parent, and so on, as far as the first that is not `passed`.
[[nodiscard]] std::vector<ProcessInfo> ancestors(bool (*passed)(const ProcessInfo&));

[[nodiscard]] ProcessInfo own_process();
/// False for a zombie.
[[nodiscard]] bool is_running(int pid, std::uint64_t started);
/// Whether its stdin is a terminal.
[[nodiscard]] bool reads_terminal(int pid);

[[nodiscard]] std::string own_executable();

/// The program that shows a URL in the user's browser.
inline constexpr const char* url_opener = "xdg-open";

struct Pipe {
  Descriptor read_end;
  Descriptor write_end;
};

/// No child inherits it by accident.
[[nodiscard]] Result<Pipe> make_pipe();

struct Spawn {
  std::string executable;
  std::vector<std::string> arguments;    ///< From the program's name on.
  std::vector<std::string> environment;  ///< Each `NAME=value`.
  std::string directory;                 ///< Empty for ours.
  std::array<int, 3> streams{};          ///< Become its stdin, stdout and stderr.
};

/// A process that leads a group of its own.
struct Child {
  int pid = 0;
  Descriptor exit_notice;  ///< Readable once the process has exited.
  /// When this closes, the kernel kills the group. So the group dies with us, however we end.
  Pipe tether;
};

/// The child has default signal handling, no terminal, and no other descriptor of ours.
[[nodiscard]] Result<Child> spawn_child(Spawn spawn);

/// Lets the group live on when the tether closes.
void disarm(const Pipe& tether);

/// Has the allocator keep a few MiB of freed memory. Otherwise each large message faults its pages
/// in anew, which is a third of its cost.
void keep_spare_memory();

}  // namespace autogate::mcp::platform
