#pragma once

#include <type_traits>

#include "mcp/await_value.hpp"

namespace autogate::test {

/// Runs `task` on a loop of its own and returns its value.
template <typename T>
T await(mcp::Task<T> task) {
  if constexpr (std::is_void_v<T>) {
    mcp::run_to_end(std::move(task));
  } else {
    return mcp::await_value(std::move(task));
  }
}

}  // namespace autogate::test
