#pragma once

#include "policy/file_system.hpp"

namespace autogate::gate {

/// This machine's disk. Callable from any thread.
[[nodiscard]] const policy::FileSystem& local_files();

}  // namespace autogate::gate
