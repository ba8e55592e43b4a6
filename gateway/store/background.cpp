#include "gateway/store/background.hpp"

#include <algorithm>
#include <csignal>
#include <thread>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace autogate::store {

struct Background::Loop {
  void run() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    const auto keep_running = boost::asio::make_work_guard(context);
    context.run();
  }

  boost::asio::io_context context{1};
  std::jthread thread{[this] { run(); }};
};

Background::Background() = default;

Background::~Background() {
  if (loop_) mcp::post(executor(), [&context = loop_->context] { context.stop(); });
}

mcp::Executor Background::executor() {
  std::call_once(started_, [this] { loop_ = std::make_unique<Loop>(); });
  return loop_->context.get_executor();
}

void Background::after(mcp::Clock::duration delay, std::function<void()> work) {
  const auto timer = std::make_shared<boost::asio::steady_timer>(executor(), delay);
  timer->async_wait([timer, work = std::move(work)](boost::system::error_code) { work(); });
}

struct Bell::Sleeper {
  Sleeper(Bell& owner, const mcp::Executor& executor, mcp::Deadline deadline)
      : bell(owner), timer(executor, deadline) {
    const std::lock_guard lock(bell.mutex_);
    bell.sleeper_ = this;
    rung_already = bell.rung_;
  }
  Sleeper(const Sleeper&) = delete;
  Sleeper& operator=(const Sleeper&) = delete;
  ~Sleeper() {
    const std::lock_guard lock(bell.mutex_);
    bell.sleeper_ = nullptr;
  }

  Bell& bell;
  boost::asio::steady_timer timer;
  bool rung_already = false;
};

void Bell::ring() {
  {
    const std::lock_guard lock(mutex_);
    rung_ = true;
  }
  disturb();
}

void Bell::disturb() {
  const std::lock_guard lock(mutex_);
  if (sleeper_ == nullptr) return;
  mcp::post(sleeper_->timer.get_executor(), [self = shared_from_this()] {
    if (self->sleeper_ != nullptr) self->sleeper_->timer.cancel();
  });
}

mcp::Task<mcp::Wake> Bell::wait(mcp::Deadline deadline, std::stop_token stop) {
  const std::shared_ptr<Bell> self = shared_from_this();
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  Sleeper sleeper(*this, executor, deadline);
  if (sleeper.rung_already) co_return mcp::Wake::raised;

  const std::stop_callback on_stop(stop, [this] { disturb(); });
  boost::system::error_code disturbed;
  co_await sleeper.timer.async_wait(
      boost::asio::redirect_error(boost::asio::use_awaitable, disturbed));
  if (stop.stop_requested()) co_return mcp::Wake::stopped;
  const std::lock_guard lock(mutex_);
  co_return rung_ ? mcp::Wake::raised : mcp::Wake::timed_out;
}

mcp::Task<> back_off(int attempt) {
  const std::chrono::nanoseconds most = std::chrono::microseconds(200 << std::min(attempt, 7));
  return doze(most / 2 + mcp::Clock::now().time_since_epoch() % (most / 2));
}

mcp::Task<> doze(mcp::Clock::duration duration) {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  boost::asio::steady_timer timer(executor, duration);
  co_await timer.async_wait(boost::asio::use_awaitable);
}

}  // namespace autogate::store
