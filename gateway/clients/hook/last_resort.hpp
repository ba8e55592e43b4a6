#pragma once

#include <chrono>

namespace autogate::clients {

/// Shorter than the least of the clients' default timeouts, a minute.
inline constexpr std::chrono::seconds hook_deadline{56};

/// With words on stderr, the one answer that blocks a call in every client.
inline constexpr int blocking_status = 2;

/// Clients run a call whose hook crashes or hangs. From now on a fatal signal or the deadline ends
/// the process with a message and `status`. Calling it again changes only that.
void on_fatal_failure_exit_with(int status);

}  // namespace autogate::clients
