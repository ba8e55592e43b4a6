#include "mcp/backpressure.hpp"
#include "mcp/upstream/http_link.hpp"

namespace autogate::mcp::upstream {
namespace {

/// The older HTTP+SSE transport: one stream brings all of the server's messages, and is the
/// session.
class SseLink final : public HttpLink {
 public:
  using HttpLink::HttpLink;

  Task<std::optional<Failure>> open(Deadline deadline) override {
    start_chore(read_stream());
    co_await has_endpoint_.wait(ended(), deadline);
    if (endpoint_) co_return std::nullopt;
    co_return Failure{loss().value_or("did not name its message endpoint in time")};
  }

  Task<> establish(Deadline deadline) override { return flush(deadline); }

 private:
  [[nodiscard]] const http::Url& post_url() const override { return *endpoint_; }
  [[nodiscard]] http::Headers session_headers() const override { return {}; }
  [[nodiscard]] bool means_expiry(unsigned status, const Error* /*error*/) const override {
    return status == 404;
  }

  Task<> transmit(Call& call, std::string text) override {
    std::optional<http::ResponseStream> accepted = co_await post_request(call, std::move(text));
    if (accepted) accepted->discard_rest();
  }

  void send_one_way(std::string text) override {
    if (endpoint_) HttpLink::send_one_way(std::move(text));
  }

  void wind_down() override { start_chore(close_outbox()); }

  Task<> read_stream() {
    const std::string cause = co_await read_until_lost();
    end(cause);
  }

  Task<std::string> read_until_lost() {
    http::Headers headers = {{"Accept", "text/event-stream"}};
    const http::FetchOptions options = server().options(ended());
    http::Opened stream =
        co_await server().open("GET", server().url(), std::move(headers), "", options);
    if (!stream) co_return stream.error().message;
    if (stream->status() != 200 || !is_event_stream(*stream)) {
      co_return "answered HTTP " + std::to_string(stream->status()) + " without an event stream";
    }
    http::EventParser parser(context().options.limits.message_bytes);
    while (true) {
      if (!client_keeps_up().raised()) co_await client_keeps_up().wait(ended());
      const Result<std::string> bytes = co_await stream->read_some();
      if (!bytes) co_return "failed: " + bytes.error().message;
      if (bytes->empty()) co_return "closed its event stream";
      for (http::Event& event : parser.feed(*bytes)) {
        if (event.type == "endpoint" && !endpoint_ && !accept_endpoint(event.data)) {
          co_return "named a message endpoint outside its own origin";
        }
        receive_event(std::move(event), 0);
      }
    }
  }

  bool accept_endpoint(std::string_view reference) {
    Result<http::Url> endpoint = server().url().resolve(reference);
    if (!endpoint || endpoint->origin != server().url().origin) return false;
    endpoint_ = std::move(*endpoint);
    has_endpoint_.raise();
    return true;
  }

  std::optional<http::Url> endpoint_;
  Signal has_endpoint_;
};

}  // namespace

std::shared_ptr<Link> make_sse_link(std::shared_ptr<Context> context,
                                    std::shared_ptr<RemoteServer> server) {
  return std::make_shared<SseLink>(std::move(context), std::move(server));
}

}  // namespace autogate::mcp::upstream
