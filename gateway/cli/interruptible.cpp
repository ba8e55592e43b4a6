#include "gateway/cli/interruptible.hpp"

#include <csignal>

#include "gateway/team/signals.hpp"

namespace autogate::cli {
namespace {

mcp::Task<> stop_after(mcp::Task<> work, std::stop_source stop, std::exception_ptr& failure) {
  try {
    co_await std::move(work);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  stop.request_stop();
}

}  // namespace

void run_until_interrupted(const std::function<mcp::Task<>(std::stop_token)>& work) {
  const std::stop_source stop;
  std::exception_ptr failure;
  std::vector<mcp::Task<>> tasks;
  tasks.push_back(team::handle_signals(
      {SIGINT, SIGTERM}, [&stop] { stop.request_stop(); }, stop.get_token()));
  tasks.push_back(stop_after(work(stop.get_token()), stop, failure));
  mcp::run_to_end(mcp::all_of(std::move(tasks)));
  if (failure) std::rethrow_exception(failure);
}

}  // namespace autogate::cli
