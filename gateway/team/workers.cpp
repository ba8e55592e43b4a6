#include "gateway/team/workers.hpp"

#include <thread>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

#include "mcp/log.hpp"

namespace autogate::team {

class Workers::Loop : public boost::asio::io_context {
 public:
  Loop() : io_context(1) {}

  using io_context::shutdown;

  void run_until_stopped() {
    const auto keep_running = boost::asio::make_work_guard(get_executor());
    while (!stopped()) {
      try {
        run();
      } catch (const std::exception& error) {
        log::error(std::string("internal error: ") + error.what());
      }
    }
  }
};

Workers::Workers(std::size_t count) : loops_(count) {
  for (auto& loop : loops_) loop = std::make_unique<Loop>();
}

Workers::~Workers() {
  // One loop's leftovers may refer to another loop.
  for (const auto& loop : loops_) loop->shutdown();
}

std::vector<mcp::Executor> Workers::executors() const {
  std::vector<mcp::Executor> executors;
  executors.reserve(loops_.size());
  for (const auto& loop : loops_) executors.emplace_back(loop->get_executor());
  return executors;
}

void Workers::run(mcp::Task<> task) {
  std::exception_ptr escaped;
  boost::asio::co_spawn(loops_.front()->get_executor(), std::move(task),
                        [&](const std::exception_ptr& failure) {
                          escaped = failure;
                          for (const auto& loop : loops_) loop->stop();
                        });
  {
    std::vector<std::jthread> threads;
    for (std::size_t index = 1; index < loops_.size(); ++index) {
      threads.emplace_back(&Loop::run_until_stopped, loops_[index].get());
    }
    loops_.front()->run_until_stopped();
  }
  for (const auto& loop : loops_) loop->shutdown();
  if (escaped) std::rethrow_exception(escaped);
}

}  // namespace autogate::team
