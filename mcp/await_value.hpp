#pragma once

#include <optional>
#include <utility>

#include "mcp/async.hpp"

namespace autogate::mcp {

template <typename T>
Task<> keep_value(Task<T> task, std::optional<T>& value) {
  value.emplace(co_await std::move(task));
}

/// `run_to_end` for a task that gives a value.
template <typename T>
T await_value(Task<T> task) {
  std::optional<T> value;
  run_to_end(keep_value(std::move(task), value));
  return std::move(value).value();
}

}  // namespace autogate::mcp
