#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <utility>
#include <vector>

#include <boost/asio/any_io_executor.hpp>
#include <boost/asio/awaitable.hpp>

// The little of Asio that most code needs. Each executor runs on one thread, and an object is
// touched only from the executor that it was made for. Work is cancelled through stop tokens.
//
// g++ 12 destroys temporaries wrongly inside a co_await statement: keep lambdas, braced lists and
// `?:` out of one. Name the value first, then move it.
namespace autogate::mcp {

template <typename T = void>
using Task = boost::asio::awaitable<T>;
using Executor = boost::asio::any_io_executor;
using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

inline constexpr Deadline never = Deadline::max();

/// Starts `task` without waiting for it. An exception that escapes it is logged.
void spawn(const Executor& executor, Task<> task);

/// Runs `work` on `executor`, later. Safe from any thread.
void post(const Executor& executor, std::function<void()> work);

/// Runs `task` on another executor and resumes on the caller's.
Task<> run_on(Executor executor, Task<> task);

/// Runs `task` on a new event loop until it ends, and rethrows what it throws.
void run_to_end(Task<> task);

/// Runs the tasks side by side and waits for all. An exception that escapes one is logged.
Task<> all_of(std::vector<Task<>> tasks);

/// Lets the work that is ready on this executor go first. Calls that take each step together keep
/// the processor's caches and predictions warm, which waking a peer would cost them.
Task<> give_way(const Executor& executor);

/// False if `stop` cut the wait short.
Task<bool> sleep_for(Clock::duration duration, std::stop_token stop = {});

enum class Wake { raised, stopped, timed_out };

/// Wakes the coroutines that wait on it, and stays raised until reset. Waiters resume after
/// `raise` has returned. It must outlive them.
class Signal {
 public:
  Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  ~Signal();

  void raise();
  void reset() { raised_ = false; }
  [[nodiscard]] bool raised() const { return raised_; }

  /// `stop` may be requested from any thread.
  Task<Wake> wait(std::stop_token stop = {}, Deadline deadline = never);

 private:
  struct Waiter;
  std::vector<std::shared_ptr<Waiter>> waiters_;
  bool raised_ = false;
};

}  // namespace autogate::mcp
