#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

#include "tests/support/await.hpp"

namespace autogate::test {

template <typename T>
using Pending = std::shared_ptr<std::optional<T>>;

/// An event loop that runs only while the test waits, so that a test can play the other side in
/// straight-line code.
class Stepper {
 public:
  [[nodiscard]] mcp::Executor executor() { return loop_.get_executor(); }

  template <typename Condition>
  void until(Condition holds) {
    const mcp::Deadline patience = mcp::Clock::now() + std::chrono::minutes(1);
    while (!holds()) {
      if (mcp::Clock::now() > patience) throw std::runtime_error("gave up waiting");
      loop_.run_one_for(std::chrono::milliseconds(1));
    }
  }

  /// Runs whatever is ready.
  void settle() { loop_.poll(); }

  template <typename T>
  Pending<T> start(mcp::Task<T> task) {
    auto pending = std::make_shared<std::optional<T>>();
    mcp::spawn(executor(), fill(std::move(task), pending));
    return pending;
  }

  template <typename T>
  T finish(const Pending<T>& pending) {
    until([&] { return pending->has_value(); });
    return std::move(**pending);
  }

  template <typename T>
  T run(mcp::Task<T> task) {
    return finish(start(std::move(task)));
  }
  void run(mcp::Task<> task) { run(then_true(std::move(task))); }

  static mcp::Task<bool> then_true(mcp::Task<> task) {
    co_await std::move(task);
    co_return true;
  }

 private:
  template <typename T>
  static mcp::Task<> fill(mcp::Task<T> task, Pending<T> pending) {
    co_await mcp::keep_value(std::move(task), *pending);
  }

  boost::asio::io_context loop_{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> busy_{
      loop_.get_executor()};
};

}  // namespace autogate::test
