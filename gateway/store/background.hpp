#pragma once

#include <functional>
#include <future>
#include <memory>
#include <mutex>

#include "mcp/async.hpp"

namespace autogate::store {

/// Lets any thread wake one coroutine, once. The coroutine's loop may end before the bell rings.
class Bell : public std::enable_shared_from_this<Bell> {
 public:
  void ring();
  mcp::Task<mcp::Wake> wait(mcp::Deadline deadline, std::stop_token stop = {});

 private:
  struct Sleeper;
  void disturb();

  std::mutex mutex_;
  Sleeper* sleeper_ = nullptr;
  bool rung_ = false;
};

/// An event loop on a thread of its own, started on first use. Declare it as the last member, so
/// that it has stopped before the members that its work touches are destroyed.
class Background {
 public:
  Background();
  /// Finishes the work that is already posted, and drops what still waits for a timer or a socket.
  ~Background();

  [[nodiscard]] mcp::Executor executor();
  void after(mcp::Clock::duration delay, std::function<void()> work);

  /// Runs slow `work` here, and gives its result or exception to the caller. `work` owns what it
  /// uses, or uses what outlives this.
  template <typename Work, typename Value = std::invoke_result_t<Work>>
  mcp::Task<Value> run(Work work) {
    const auto job = std::make_shared<std::packaged_task<Value()>>(std::move(work));
    const auto done = std::make_shared<Bell>();
    std::future<Value> result = job->get_future();
    mcp::post(executor(), [job, done] {
      (*job)();
      done->ring();
    });
    co_await done->wait(mcp::never);
    co_return result.get();
  }

 private:
  struct Loop;
  std::once_flag started_;
  std::unique_ptr<Loop> loop_;
};

/// Sleeps a little longer after each attempt, by an amount that differs from process to process.
mcp::Task<> back_off(int attempt);

/// A sleep that holds no memory once its loop is gone, for work that may be dropped at exit.
mcp::Task<> doze(mcp::Clock::duration duration);

}  // namespace autogate::store
