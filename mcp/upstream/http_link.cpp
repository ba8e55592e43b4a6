#include "mcp/upstream/http_link.hpp"

#include "mcp/log.hpp"

namespace autogate::mcp::upstream {
namespace {

bool is_harmless_twice(std::string_view method) {
  return method.ends_with("/list") || method == "initialize" || method == "server/discover";
}

std::optional<ResponseMessage> response_in(Result<std::string> body, const Limits& limits) {
  if (!body) return std::nullopt;
  Packet packet = read_packet(std::move(*body), limits);
  auto* response = std::get_if<ResponseMessage>(&packet.messages.front());
  return response != nullptr ? std::optional(std::move(*response)) : std::nullopt;
}

}  // namespace

http::Headers HttpLink::post_headers() const {
  http::Headers headers = session_headers();
  headers.emplace_back("Content-Type", "application/json");
  headers.emplace_back("Accept", "application/json, text/event-stream");
  return headers;
}

Task<std::optional<http::ResponseStream>> HttpLink::post_request(Call& call, std::string text) {
  http::Headers headers = post_headers();
  const http::Headers& passed = call.request.passed_headers;
  headers.insert(headers.end(), passed.begin(), passed.end());
  http::FetchOptions options = server_->options(call.abandoned.get_token(), call.deadline);
  options.repeatable = is_harmless_twice(call.request.method);

  call.sent = true;
  last_refusal_ = 0;
  http::Opened opened =
      co_await server_->open("POST", post_url(), std::move(headers), text, options);
  if (!opened) {
    call.sent = opened.error().may_have_arrived;
    fail_if_awaited(call, opened.error().message);
    co_return std::nullopt;
  }
  if (opened->status() / 100 == 2) co_return std::move(*opened);
  co_await take_refusal(call, std::move(*opened));
  co_return std::nullopt;
}

Task<> HttpLink::take_refusal(Call& call, http::ResponseStream response) {
  const Limits& limits = context().options.limits;
  const unsigned status = response.status();
  Result<std::string> body = co_await response.read_all(limits.message_bytes);
  const std::optional<ResponseMessage> answer = response_in(std::move(body), limits);
  const Error* error = answer ? std::get_if<Error>(&answer->reply) : nullptr;
  if (status / 100 == 4) last_refusal_ = status;
  call.sent = status >= 500 || status == 408;

  std::string cause = "answered HTTP " + std::to_string(status);
  if (error != nullptr) cause += ": " + error->message.substr(0, 500);
  if (means_expiry(status, error)) {
    expire();
  } else if (error != nullptr && (!answer->id.is_null() || error->data)) {
    if (!call.reply) call.reply = *error;
  } else if (status / 100 == 3) {
    cause += ", a redirect that is not followed: put the final URL in the settings";
  }
  fail(call, cause);
}

void HttpLink::expire() {
  has_expired_ = true;
  retire("has dropped the session");
}

void HttpLink::fail_if_awaited(Call& call, std::string_view cause) const {
  if (!call.abandoned.stop_requested() && Clock::now() < call.deadline) fail(call, cause);
}

void HttpLink::send_one_way(std::string text) {
  constexpr std::size_t most_waiting = 10'000;
  if (outbox_.size() >= most_waiting) return end("stopped taking messages");
  outbox_.push_back(std::move(text));
  if (outbox_.size() > 1) return;
  outbox_emptied_.reset();
  start_chore(empty_outbox());
}

Task<> HttpLink::empty_outbox() {
  for (; !outbox_.empty(); outbox_.pop_front()) {
    const http::FetchOptions options =
        server_->options(outbox_closed_.get_token(), Clock::now() + std::chrono::seconds(30));
    http::Opened opened =
        co_await server_->open("POST", post_url(), post_headers(), outbox_.front(), options);
    if (opened) {
      opened->discard_rest();
    } else if (!loss()) {
      log::warn(context().about(opened.error().message));
    }
  }
  outbox_emptied_.raise();
}

Task<> HttpLink::flush(Deadline deadline) {
  if (!outbox_.empty()) co_await outbox_emptied_.wait({}, deadline);
}

Task<> HttpLink::close_outbox() {
  co_await flush(Clock::now() + std::chrono::milliseconds(500));
  outbox_closed_.request_stop();
}

void HttpLink::receive_event(http::Event event, std::int64_t origin) {
  if (event.type != "message") return;
  if (event.too_long) {
    receive_outline(event.data, origin);
  } else {
    receive(std::move(event.data), origin);
  }
}

}  // namespace autogate::mcp::upstream
