#include "mcp/downstream/stdio_endpoint.hpp"

#include <boost/asio/this_coro.hpp>
#include <fcntl.h>

#include "mcp/backpressure.hpp"
#include "mcp/downstream/dispatcher.hpp"
#include "mcp/line_stream.hpp"

namespace autogate::mcp::downstream {
namespace {

// With this much unread by the client, they are no longer read themselves.
constexpr std::size_t backlog_that_holds_servers = std::size_t{4} << 20U;
constexpr std::size_t backlog_that_holds_client = std::size_t{32} << 20U;
constexpr std::chrono::seconds wait_after_input{5};

class LineOutlet final : public Outlet, public std::enable_shared_from_this<LineOutlet> {
 public:
  LineOutlet(const Executor& executor, Descriptor output)
      : writer(executor, std::move(output)), executor_(executor) {}

  bool send(std::string_view message) override { return write(std::string(message)); }

  bool write(std::string message) {
    const bool sent = writer.send(std::move(message));
    if (writer.backlog() > backlog_that_holds_servers && client_keeps_up().raised()) {
      client_keeps_up().reset();
      spawn(executor_, await_reader(shared_from_this()));
    }
    return sent;
  }

  LineWriter writer;

 private:
  static Task<> await_reader(std::shared_ptr<LineOutlet> self) {
    co_await self->writer.drain_to(backlog_that_holds_servers / 2);
    client_keeps_up().raise();
  }

  [[nodiscard]] std::size_t backlog() const override { return writer.backlog(); }

  Executor executor_;
};

Packet packet_from(Line line, const Limits& limits) {
  if (line.kind == Line::Kind::whole) return read_packet(std::move(line.text), limits);
  return {{unreadable(std::move(line.text), too_large(limits.message_bytes))}};
}

Task<> answer_line(std::shared_ptr<Dispatcher> dispatcher, Packet packet,
                   std::shared_ptr<LineOutlet> outlet) {
  Answer answer = co_await dispatcher->receive(std::move(packet), outlet);
  if (!answer.text.empty()) outlet->write(std::move(answer.text));
}

/// Waits for as long as the client goes on reading.
Task<> flush_lines(std::shared_ptr<LineOutlet> outlet, std::stop_token stop) {
  LineWriter& writer = outlet->writer;
  for (Wake wake = Wake::raised; wake == Wake::raised && writer.backlog() > 0;) {
    wake = co_await writer.drain_to(writer.backlog() - 1, stop, Clock::now() + wait_after_input);
  }
}

Task<> serve_client(Descriptor input, Descriptor output, std::shared_ptr<const Edge> edge,
                    std::stop_token stop) {
  const Executor executor = co_await boost::asio::this_coro::executor;
  const auto reader =
      std::make_shared<LineReader>(executor, std::move(input), edge->limits.message_bytes);
  const auto outlet = std::make_shared<LineOutlet>(executor, std::move(output));
  const auto stateless = std::make_shared<StatelessClient>(executor, edge, Client());
  const auto dispatcher = std::make_shared<Dispatcher>(executor, edge, Client(), stateless);
  dispatcher->session().backchannel().attach(outlet);
  const std::stop_callback on_stop(stop, [&] { post(executor, [reader] { reader->close(); }); });

  while (outlet->writer.is_open()) {
    Line line = co_await reader->next();
    if (line.kind == Line::Kind::end) break;
    spawn(executor, answer_line(dispatcher, packet_from(std::move(line), edge->limits), outlet));
    if (outlet->writer.backlog() > backlog_that_holds_client) {
      co_await outlet->writer.drain_to(backlog_that_holds_client, stop);
    }
  }

  dispatcher->session().backchannel().end();
  stateless->end_subscriptions();
  if (outlet->writer.is_open()) {
    co_await dispatcher->wait_until_idle(stop, Clock::now() + wait_after_input);
  }
  co_await dispatcher->close();
  co_await flush_lines(outlet, stop);
  outlet->writer.close();
  client_keeps_up().raise();
  reader->close();
}

Descriptor duplicate_of(int number) { return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 3)); }

}  // namespace
}  // namespace autogate::mcp::downstream

namespace autogate::mcp {

Task<> serve_stdio(ServiceFactory factory, std::shared_ptr<SharedState> shared, Limits limits,
                   std::stop_token stop) {
  return serve_lines(downstream::duplicate_of(STDIN_FILENO),
                     downstream::duplicate_of(STDOUT_FILENO), std::move(factory), std::move(shared),
                     limits, std::move(stop));
}

Task<> serve_lines(Descriptor input, Descriptor output, ServiceFactory factory,
                   std::shared_ptr<SharedState> shared, Limits limits, std::stop_token stop) {
  downstream::Edge edge{std::move(factory), std::move(shared), limits};
  return downstream::serve_client(std::move(input), std::move(output),
                                  std::make_shared<const downstream::Edge>(std::move(edge)),
                                  std::move(stop));
}

}  // namespace autogate::mcp
