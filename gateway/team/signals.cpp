#include "gateway/team/signals.hpp"

#include <memory>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace autogate::team {

mcp::Task<> handle_signals(std::vector<int> numbers, std::function<void()> handle,
                           std::stop_token stop) {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  const auto signals = std::make_shared<boost::asio::signal_set>(executor);
  for (const int number : numbers) signals->add(number);
  const std::stop_callback on_stop(stop,
                                   [&] { mcp::post(executor, [signals] { signals->cancel(); }); });
  while (!stop.stop_requested()) {
    boost::system::error_code cancelled;
    co_await signals->async_wait(
        boost::asio::redirect_error(boost::asio::use_awaitable, cancelled));
    if (!cancelled) handle();
  }
}

}  // namespace autogate::team
