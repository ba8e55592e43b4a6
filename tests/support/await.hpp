#pragma once

#include <optional>

#include "mcp/async.hpp"

namespace autogate::test {

template <typename T>
mcp::Task<> keep_result(mcp::Task<T> task, std::optional<T>& result) {
  result.emplace(co_await std::move(task));
}

/// Runs `task` on a loop of its own and returns its value.
template <typename T>
T await(mcp::Task<T> task) {
  if constexpr (std::is_void_v<T>) {
    mcp::run_to_end(std::move(task));
  } else {
    std::optional<T> result;
    mcp::run_to_end(keep_result(std::move(task), result));
    return std::move(*result);
  }
}

}  // namespace autogate::test
