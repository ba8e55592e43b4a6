#include "mcp/backpressure.hpp"
#include "mcp/line_stream.hpp"
#include "mcp/upstream/link.hpp"

namespace autogate::mcp::upstream {
namespace {

class StdioLink final : public Link {
 public:
  using Link::Link;

  Task<std::optional<Failure>> open(Deadline /*deadline*/) override {
    const UpstreamOptions& options = context().options;
    Result<Process::Started> started = Process::start(
        context().executor, std::get<Launch>(options.target), Process::Errors::inherited);
    if (!started) co_return Failure{"failed: " + started.error().message};
    process_ = std::move(started->process);
    writer_.emplace(context().executor, std::move(started->input));
    reader_.emplace(context().executor, std::move(started->output), options.limits.message_bytes);
    start_chore(read_output());
    start_chore(watch_exit());
    start_chore(see_out());
    co_return std::nullopt;
  }

 private:
  static constexpr std::chrono::seconds grace{1};
  static constexpr std::chrono::milliseconds moment{250};
  static constexpr std::size_t most_unread_messages = 10'000;

  Task<> transmit(Call& call, std::string text) override {
    call.sent = write(std::move(text));
    co_return;
  }

  void send_one_way(std::string text) override {
    unread_one_way_ = writer_->backlog() == 0 ? 0 : unread_one_way_ + 1;
    write(std::move(text));
  }

  void wind_down() override { ending_.raise(); }

  /// After a failure, `see_out` finds the cause and fails the calls.
  bool write(std::string text) {
    const std::size_t most_unread_bytes =
        4 * std::max(context().options.limits.message_bytes, Limits().message_bytes);
    if (unread_one_way_ > most_unread_messages || writer_->backlog() > most_unread_bytes) {
      writer_->close();
    }
    if (!ending_.raised() && writer_->send(std::move(text))) return true;
    ending_.raise();
    return false;
  }

  Task<> read_output() {
    while (true) {
      if (!client_keeps_up().raised()) co_await client_keeps_up().wait(last_words_.get_token());
      Line line = co_await reader_->next();
      if (line.kind == Line::Kind::end) break;
      if (line.kind == Line::Kind::whole) {
        receive(std::move(line.text));
      } else {
        receive_outline(line.text);
      }
    }
    output_ended_.raise();
    ending_.raise();
  }

  /// The output alone does not tell: a process that the server started may hold it open.
  Task<> watch_exit() {
    co_await process_->wait(ended());
    ending_.raise();
  }

  Task<> see_out() {
    co_await ending_.wait();
    last_words_.request_stop();
    if (!loss()) {
      const std::optional<Exit> exit = co_await process_->wait(ended(), Clock::now() + grace);
      co_await output_ended_.wait(ended(), Clock::now() + moment);
      const char* const symptom =
          output_ended_.raised() ? "closed its output" : "stopped reading its input";
      end(exit ? exit->describe() : symptom);
    }
    co_await writer_->drain_to(0, {}, Clock::now() + moment);
    writer_->close();
    co_await process_->stop(grace);
    reader_->close();
  }

  std::unique_ptr<Process> process_;
  std::optional<LineWriter> writer_;
  std::optional<LineReader> reader_;
  std::size_t unread_one_way_ = 0;
  Signal ending_;
  Signal output_ended_;
  std::stop_source last_words_;  ///< From then on its output is read, however slow the client.
};

}  // namespace

std::shared_ptr<Link> make_stdio_link(std::shared_ptr<Context> context) {
  return std::make_shared<StdioLink>(std::move(context));
}

}  // namespace autogate::mcp::upstream
