#include "gateway/cli/signals.hpp"

#include <boost/asio/signal_set.hpp>

namespace autogate::cli {

mcp::Task<> stop_on_signals(std::stop_source stop) {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  boost::asio::signal_set signals(executor, SIGINT, SIGTERM);
  signals.async_wait([stop](boost::system::error_code, int) { stop.request_stop(); });
  mcp::Signal silent;
  co_await silent.wait(stop.get_token());
}

}  // namespace autogate::cli
