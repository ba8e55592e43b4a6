#include "mcp/async.hpp"

#include <exception>
#include <optional>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "mcp/log.hpp"

namespace autogate::mcp {
namespace {

void log_escaped(const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    log::error(std::string("internal error: ") + error.what());
  }
}

}  // namespace

void spawn(const Executor& executor, Task<> task) {
  boost::asio::co_spawn(executor, std::move(task), &log_escaped);
}

void post(const Executor& executor, std::function<void()> work) {
  boost::asio::post(executor, std::move(work));
}

Task<> run_on(Executor executor, Task<> task) {
  return boost::asio::co_spawn(executor, std::move(task), boost::asio::use_awaitable);
}

void run_to_end(Task<> task) {
  boost::asio::io_context loop(1);
  std::exception_ptr escaped;
  boost::asio::co_spawn(loop, std::move(task), [&](const std::exception_ptr& failure) {
    escaped = failure;
    loop.stop();
  });
  // Another thread may be about to post the only work that is left.
  const auto keep_running = boost::asio::make_work_guard(loop);
  loop.run();
  if (escaped) std::rethrow_exception(escaped);
}

Task<> all_of(std::vector<Task<>> tasks) {
  const Executor executor = co_await boost::asio::this_coro::executor;
  std::size_t running = tasks.size();
  Signal finished;
  for (Task<>& task : tasks) {
    boost::asio::co_spawn(executor, std::move(task), [&](const std::exception_ptr& failure) {
      log_escaped(failure);
      if (--running == 0) finished.raise();
    });
  }
  if (running > 0) co_await finished.wait();
}

Task<> give_way(const Executor& executor) {
  return boost::asio::post(executor, boost::asio::use_awaitable);
}

Task<bool> sleep_for(Clock::duration duration, std::stop_token stop) {
  Signal silent;
  const Wake wake = co_await silent.wait(std::move(stop), Clock::now() + duration);
  co_return wake == Wake::timed_out;
}

struct Signal::Waiter {
  using Handler = boost::asio::async_result<boost::asio::use_awaitable_t<>, void()>::handler_type;

  explicit Waiter(Executor on) : executor(std::move(on)) {}

  void wake(Wake reason) {
    if (!handler) return;
    cause = reason;
    timer.reset();
    try {
      boost::asio::post(executor, std::move(*handler));
    } catch (...) {
      std::terminate();  // Destructors raise signals, and a waiter that is lost would hang.
    }
    handler.reset();
  }

  Executor executor;
  std::optional<Handler> handler;
  std::optional<boost::asio::steady_timer> timer;
  Wake cause = Wake::stopped;
};

Signal::~Signal() = default;

void Signal::raise() {
  raised_ = true;
  for (const auto& waiter : std::exchange(waiters_, {})) waiter->wake(Wake::raised);
}

Task<Wake> Signal::wait(std::stop_token stop, Deadline deadline) {
  if (raised_) co_return Wake::raised;
  if (stop.stop_requested()) co_return Wake::stopped;

  const Executor executor = co_await boost::asio::this_coro::executor;
  const auto waiter = std::make_shared<Waiter>(executor);
  std::erase_if(waiters_, [](const auto& earlier) { return !earlier->handler; });
  waiters_.push_back(waiter);
  if (deadline != never) {
    waiter->timer.emplace(executor, deadline).async_wait([waiter](boost::system::error_code) {
      waiter->wake(Wake::timed_out);
    });
  }
  const std::stop_callback on_stop(stop, [&waiter] {
    post(waiter->executor, [waiter = waiter] { waiter->wake(Wake::stopped); });
  });
  const auto suspend = [&waiter](Waiter::Handler handler) {
    waiter->handler.emplace(std::move(handler));
  };
  co_await boost::asio::async_initiate<const boost::asio::use_awaitable_t<>&, void()>(
      suspend, boost::asio::use_awaitable);
  co_return waiter->cause;
}

}  // namespace autogate::mcp
