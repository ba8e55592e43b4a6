#include <algorithm>
#include <cctype>

#include "mcp/backpressure.hpp"
#include "mcp/upstream/http_link.hpp"

namespace autogate::mcp::upstream {
namespace {

/// The SDKs and their examples answer an unknown session, or another era, with 400 and such words.
bool speaks_of_the_handshake(const Error& error) {
  constexpr int generic_server_error = -32000;
  if (error.code == error_code::unsupported_version) return true;
  if (error.code != generic_server_error && error.code != error_code::invalid_request) return false;
  std::string words = error.message;
  for (char& letter : words) letter = static_cast<char>(std::tolower(letter & 0xff));
  const auto has = [&words](const char* part) { return words.find(part) != std::string::npos; };
  return has("session") || has("not initialized") || has("protocol version");
}

class StreamableLink final : public HttpLink {
 public:
  using HttpLink::HttpLink;

  Task<std::optional<Failure>> open(Deadline /*deadline*/) override { co_return std::nullopt; }

  void speak(Era era, const std::string& version) override {
    era_ = era;
    version_ = version;
  }

  Task<> establish(Deadline deadline) override {
    established_ = true;
    if (era_ == Era::stateless) co_return;
    co_await flush(deadline);
    start_chore(listen());
    // Some servers hold back a stream's head until its first event.
    co_await listening_.wait(ended(), Clock::now() + std::chrono::milliseconds(500));
  }

  [[nodiscard]] bool uses_headers() const override { return true; }

 private:
  static constexpr unsigned most_fruitless_resumptions = 3;
  static constexpr unsigned most_first_failures = 5;

  [[nodiscard]] const http::Url& post_url() const override { return server().url(); }
  [[nodiscard]] bool cancels_by_closing() const override { return era_ == Era::stateless; }

  [[nodiscard]] http::Headers session_headers() const override {
    http::Headers headers;
    headers.reserve(8);
    if (!session_.empty()) headers.emplace_back("Mcp-Session-Id", session_);
    if (!version_.empty()) headers.emplace_back("MCP-Protocol-Version", version_);
    return headers;
  }

  [[nodiscard]] bool means_expiry(unsigned status, const Error* error) const override {
    if (!established_) return false;
    if (status == 400) return error != nullptr && speaks_of_the_handshake(*error);
    return status == 404 && !session_.empty() &&
           (error == nullptr || error->code != error_code::unknown_method);
  }

  Task<> transmit(Call& call, std::string text) override {
    std::optional<http::ResponseStream> response = co_await post_request(call, std::move(text));
    if (!response) co_return;
    if (call.request.method == "initialize") {
      session_ = http::find_header(response->headers(), "Mcp-Session-Id").value_or("");
    }
    if (is_event_stream(*response)) co_return co_await follow_reply(call, std::move(*response));

    Result<std::string> body = co_await response->read_all(context().options.limits.message_bytes);
    if (!body) co_return fail_if_awaited(call, "failed: " + body.error().message);
    if (!body->empty()) receive(std::move(*body), call.id);
    if (!call.reply) {
      fail(call, "answered HTTP " + std::to_string(response->status()) + " without a reply");
    }
  }

  /// Until the stream ends, or `call`, if it is that call's, has its reply.
  Task<std::optional<Failure>> read_events(http::ResponseStream& stream, http::EventParser& parser,
                                           const Call* call) {
    while (call == nullptr || !call->reply) {
      if (!client_keeps_up().raised()) co_await client_keeps_up().wait(ended());
      const Result<std::string> bytes = co_await stream.read_some();
      if (!bytes) co_return bytes.error();
      if (bytes->empty()) co_return std::nullopt;
      for (http::Event& event : parser.feed(*bytes)) {
        receive_event(std::move(event), call != nullptr ? call->id : 0);
      }
    }
    if (!call->abandoned.stop_requested()) stream.discard_rest();
    co_return std::nullopt;
  }

  Task<http::Opened> open_stream(http::EventParser& parser, std::stop_token stop,
                                 Deadline deadline) {
    http::Headers headers = session_headers();
    headers.emplace_back("Accept", "text/event-stream");
    if (!parser.last_id().empty()) headers.emplace_back("Last-Event-ID", parser.last_id());
    parser.restart();
    const http::FetchOptions options = server().options(std::move(stop), deadline);
    co_return co_await server().open("GET", server().url(), std::move(headers), "", options);
  }

  static Clock::duration pause_before_resuming(const http::EventParser& parser, unsigned failures) {
    return std::max<Clock::duration>(parser.retry().value_or(std::chrono::milliseconds()),
                                     back_off(failures));
  }

  Task<> follow_reply(Call& call, http::ResponseStream stream) {
    http::EventParser parser(context().options.limits.message_bytes);
    const std::optional<Failure> failure = co_await read_events(stream, parser, &call);
    if (!call.reply && era_ == Era::session && !parser.last_id().empty()) {
      co_await resume(call, parser);
    }
    if (call.reply) co_return;
    fail_if_awaited(
        call, failure ? "failed: " + failure->message : "ended its event stream without a reply");
  }

  /// Fetches the rest of a reply's stream. This never sends the request again.
  Task<> resume(Call& call, http::EventParser& parser) {
    const std::stop_token stop = call.abandoned.get_token();
    for (unsigned fruitless = 0; !call.reply && fruitless < most_fruitless_resumptions;) {
      if (!co_await sleep_for(pause_before_resuming(parser, fruitless), stop)) co_return;
      const std::string resumed_from = parser.last_id();
      const Deadline began = Clock::now();
      http::Opened stream = co_await open_stream(parser, stop, call.deadline);
      if (stream && stream->status() / 100 == 4 && stream->status() != 409) co_return;
      const bool is_open = stream && is_event_stream(*stream);
      if (is_open) co_await read_events(*stream, parser, &call);
      const bool was_held = is_open && Clock::now() - began > std::chrono::seconds(1);
      fruitless = was_held || parser.last_id() != resumed_from ? 0 : fruitless + 1;
    }
  }

  /// The stream for messages that belong to no request, which a server need not offer.
  Task<> listen() {
    http::EventParser parser(context().options.limits.message_bytes);
    bool is_offered = false;
    for (unsigned failures = 0;; ++failures) {
      const Deadline began = Clock::now();
      http::Opened stream = co_await open_stream(parser, ended(), never);
      listening_.raise();
      const unsigned status = stream ? stream->status() : 0;
      if (status == 200 && is_event_stream(*stream)) {
        is_offered = true;
        co_await read_events(*stream, parser, nullptr);
      } else if (is_offered && !session_.empty() && (status == 404 || status == 400)) {
        co_return expire();
      } else if (!is_offered &&
                 ((status != 0 && status < 500) || failures >= most_first_failures)) {
        co_return;
      }
      if (Clock::now() - began > std::chrono::seconds(5)) failures = 0;
      if (!co_await sleep_for(pause_before_resuming(parser, failures), ended())) co_return;
    }
  }

  void wind_down() override { start_chore(say_goodbye()); }

  Task<> say_goodbye() {
    co_await close_outbox();
    if (session_.empty() || has_expired()) co_return;
    const http::FetchOptions options = server().options({}, Clock::now() + std::chrono::seconds(2));
    co_await server().open("DELETE", server().url(), session_headers(), "", options);
  }

  Era era_ = Era::session;
  std::string version_;
  std::string session_;
  bool established_ = false;
  Signal listening_;
};

}  // namespace

std::shared_ptr<Link> make_streamable_link(std::shared_ptr<Context> context,
                                           std::shared_ptr<RemoteServer> server) {
  return std::make_shared<StreamableLink>(std::move(context), std::move(server));
}

}  // namespace autogate::mcp::upstream
