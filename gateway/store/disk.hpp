#pragma once

#include <cerrno>
#include <string>
#include <string_view>

#include "mcp/descriptor.hpp"

namespace autogate::store {

/// Opens `path` with `flags`, making it and the folders above it for the owner alone if need be.
/// On failure `errno` says why.
[[nodiscard]] mcp::Descriptor open_private(const std::string& path, int flags);

/// Throws Unavailable: "cannot ACTION PATH: CAUSE".
[[noreturn]] void fail_to(std::string_view action, const std::string& path, int cause = errno);

}  // namespace autogate::store
