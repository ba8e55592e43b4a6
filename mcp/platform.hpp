#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What is particular to the operating system.
namespace autogate::mcp::platform {

struct ProcessInfo {
  int pid = 0;
  std::uint64_t started = 0;  ///< With `pid`, tells this process from a later one.
  std::vector<std::string> command_line;
};

/// This process's parent, its parent, and so on.
[[nodiscard]] std::vector<ProcessInfo> ancestors();

[[nodiscard]] std::string own_executable();

}  // namespace autogate::mcp::platform
