#include "mcp/http/client.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include <boost/asio/steady_timer.hpp>

#include "mcp/crypto.hpp"
#include "mcp/http/wire.hpp"

namespace autogate::mcp::http {
namespace {

bool is_sendable(const std::string& name, const std::string& value) {
  const auto breaks_name = [](char byte) { return byte <= ' ' || byte == ':' || byte == '\x7f'; };
  const auto breaks_value = [](char byte) { return byte == '\r' || byte == '\n' || byte == '\0'; };
  return !name.empty() && std::ranges::none_of(name, breaks_name) &&
         std::ranges::none_of(value, breaks_value);
}

void finish_request_head(std::string& head, const Url& url, const Headers& headers,
                         std::optional<std::size_t> body_size) {
  for (const auto& [name, value] : headers) {
    head.append(name).append(": ").append(value).append("\r\n");
  }
  if (!url.credentials.empty() && !find_header(headers, "Authorization")) {
    head.append("Authorization: Basic ").append(to_base64(url.credentials)).append("\r\n");
  }
  if (!find_header(headers, "User-Agent")) head += "User-Agent: autogate/" AUTOGATE_VERSION "\r\n";
  if (body_size) head.append("Content-Length: ").append(std::to_string(*body_size)).append("\r\n");
  head += "\r\n";
}

/// How long the server is sure to keep an idle connection. Many close one after five seconds.
std::chrono::seconds promised_idle_time(const Headers& headers) {
  constexpr std::string_view key = "timeout=";
  const std::string_view hint = find_header(headers, "Keep-Alive").value_or("");
  int seconds = 5;
  if (const std::size_t at = hint.find(key); at != std::string_view::npos) {
    std::from_chars(hint.data() + at + key.size(), hint.data() + hint.size(), seconds);
  }
  return std::chrono::seconds(std::clamp(seconds, 1, 120) - 1);
}

}  // namespace

/// Idle connections, by origin and trusted authorities.
class WirePool {
 public:
  struct Idle {
    std::unique_ptr<Wire> wire;
    Deadline since;
    Deadline promised_until;
  };
  using Shelf = std::vector<Idle>;

  explicit WirePool(Executor executor) : executor_(std::move(executor)) {}

  [[nodiscard]] const Executor& executor() const { return executor_; }

  Shelf& shelf_for(const Url& url, const std::string& ca_file) {
    return shelves_[url.origin][ca_file];
  }

  /// A request that cannot be repeated must not race the server's closing of the connection.
  static std::unique_ptr<Wire> take(Shelf& shelf, bool repeatable) {
    const Deadline now = Clock::now();
    while (!shelf.empty()) {
      Idle idle = std::move(shelf.back());
      shelf.pop_back();
      const bool fresh =
          now < idle.promised_until || (repeatable && now < idle.since + longest_idle);
      if (fresh && (now < idle.since + just_used || idle.wire->is_quiet())) {
        return std::move(idle.wire);
      }
    }
    return nullptr;
  }

  static void put(Shelf& shelf, std::unique_ptr<Wire> wire, std::chrono::seconds promised) {
    const Deadline now = Clock::now();
    const auto is_recent = [now](const Idle& idle) { return now < idle.since + longest_idle; };
    shelf.erase(shelf.begin(), std::ranges::find_if(shelf, is_recent));
    if (shelf.size() < most_idle) shelf.push_back({std::move(wire), now, now + promised});
  }

 private:
  static constexpr std::size_t most_idle = 256;
  static constexpr std::chrono::seconds longest_idle{55};
  static constexpr std::chrono::microseconds just_used{200};

  Executor executor_;
  std::map<std::string, std::map<std::string, Shelf>> shelves_;
};

/// One request and its response, on a connection that goes back to the pool at the end.
class Transfer : public std::enable_shared_from_this<Transfer> {
 public:
  Transfer(std::shared_ptr<WirePool> pool, const Url& url, const std::string& ca_file)
      : pool_(std::move(pool)), shelf_(pool_->shelf_for(url, ca_file)), origin_(url.origin) {}

  static Task<Opened> open(std::shared_ptr<WirePool> pool, std::string_view method, const Url& url,
                           const Headers& headers, std::string_view body,
                           const FetchOptions& options);

  [[nodiscard]] Response& response() { return response_; }

  /// Reads until more than `bytes` of the body are at hand, or all of it, and takes that.
  Task<Result<std::string>> read_beyond(std::size_t bytes) {
    Wire::Code code;
    while (!code && !parser_->is_done() && response_.body.size() <= bytes) {
      const std::size_t count = co_await wire_->read(code);
      code = absorb(count, code);
    }
    if (code) co_return Failure{explain(code)};
    co_return Result<std::string>(boost::system::in_place_value, std::exchange(response_.body, {}));
  }

  Task<Result<std::string>> read_all(std::size_t limit) {
    const std::uint64_t announced = parser_->content_length().value_or(0);
    if (announced <= limit) {
      response_.body.reserve(announced);
      Result<std::string> body = co_await read_beyond(limit);
      if (!body || body->size() <= limit) co_return body;
    }
    co_return Failure{"the response of " + origin_ + " is larger than the limit of " +
                      std::to_string(limit) + " bytes"};
  }

  void discard_rest() {
    if (!wire_) return;
    watch({}, Clock::now() + std::chrono::seconds(1));
    spawn(pool_->executor(), drain(shared_from_this()));
  }

 private:
  struct Cancel {
    Transfer* transfer;
    void operator()() const {
      post(transfer->pool_->executor(), [weak = transfer->weak_from_this()] {
        if (const auto self = weak.lock()) self->abort("was cancelled");
      });
    }
  };

  static Task<> drain(std::shared_ptr<Transfer> self) { co_await self->read_beyond(4096); }

  void watch(const std::stop_token& stop, Deadline deadline) {
    on_stop_.emplace(stop, Cancel{this});
    if (deadline == never) return;
    timer_.emplace(pool_->executor(), deadline)
        .async_wait([weak = weak_from_this()](Wire::Code cancelled) {
          if (const auto self = weak.lock(); self && !cancelled) self->abort("timed out");
        });
  }

  void abort(const char* reason) {
    abort_reason_ = reason;
    if (wire_) wire_->abort();
  }

  Wire::Code absorb(std::size_t count, Wire::Code code) {
    code = wire_->absorb(*parser_, count, code);
    while (!code && parser_->is_done() && response_.status / 100 == 1) {
      parser_.emplace(response_);
      if (wire_->has_unparsed()) code = wire_->absorb(*parser_, 0, code);
    }
    if (code || !parser_->is_done()) return code;
    if (parser_->keep_alive() && !wire_->has_unparsed() && written_ && abort_reason_ == nullptr) {
      WirePool::put(shelf_, std::move(wire_), promised_idle_time(response_.headers));
    }
    wire_.reset();
    return code;
  }

  [[nodiscard]] std::string explain(const Wire::Code& code) const {
    if (abort_reason_ != nullptr) return "the request to " + origin_ + " " + abort_reason_;
    if (code == boost::asio::error::eof) return origin_ + " closed the connection";
    return "the connection to " + origin_ + " failed: " + code.message();
  }

  Task<std::optional<SendFailure>> connect(const Url& url, const std::string& ca_file) {
    wire_ = std::make_unique<Wire>(pool_->executor());
    const std::optional<Failure> failure = co_await wire_->connect(url, ca_file);
    if (abort_reason_ != nullptr) co_return SendFailure{explain({})};
    if (failure) co_return SendFailure{"cannot reach " + origin_ + ": " + failure->message};
    co_return std::nullopt;
  }

  /// Reads even after a failed write, since a server may refuse a body before it has all of it.
  Task<Wire::Code> exchange(std::string_view head, std::string_view body) {
    co_await give_way(pool_->executor());
    Wire::Code code;
    wire_->write_at_once(head, body);
    if (!head.empty() || !body.empty()) code = co_await wire_->write(head, body);
    written_ = !code;
    parser_.emplace(response_);
    do {
      const std::size_t count = co_await wire_->read(code);
      code = absorb(count, code);
    } while (!code && !parser_->is_header_done());
    co_return code;
  }

  std::shared_ptr<WirePool> pool_;
  WirePool::Shelf& shelf_;
  std::string origin_;
  std::unique_ptr<Wire> wire_;
  Response response_;
  std::optional<ResponseParser> parser_;
  bool written_ = false;
  const char* abort_reason_ = nullptr;
  std::optional<boost::asio::steady_timer> timer_;
  std::optional<std::stop_callback<Cancel>> on_stop_;
};

Task<Opened> Transfer::open(std::shared_ptr<WirePool> pool, std::string_view method, const Url& url,
                            const Headers& headers, std::string_view body,
                            const FetchOptions& options) {
  for (const auto& [name, value] : headers) {
    if (!is_sendable(name, value)) {
      co_return SendFailure{"the header " + name + " holds a character that HTTP does not allow"};
    }
  }
  if (options.stop.stop_requested()) co_return SendFailure{"the request was cancelled"};
  auto self = std::make_shared<Transfer>(std::move(pool), url, options.ca_file);
  self->watch(options.stop, options.deadline);
  self->wire_ = WirePool::take(self->shelf_, options.repeatable);
  const bool has_body = !body.empty() || method == "POST" || method == "PUT";

  for (bool kept = self->wire_ != nullptr;; kept = false) {
    if (!kept) {
      if (auto failure = co_await self->connect(url, options.ca_file)) co_return *failure;
    }
    std::string head = self->wire_->start_of_request(method, url);
    finish_request_head(head, url, headers, has_body ? std::optional(body.size()) : std::nullopt);
    const Wire::Code code = co_await self->exchange(head, body);
    if (!code) co_return ResponseStream(std::move(self));

    const bool was_stale = kept && !self->parser_->got_some() && self->abort_reason_ == nullptr;
    if (!was_stale || (self->written_ && !options.repeatable)) {
      co_return SendFailure{self->explain(code), self->written_};
    }
  }
}

unsigned ResponseStream::status() const { return transfer_->response().status; }

const Headers& ResponseStream::headers() const { return transfer_->response().headers; }

Task<Result<std::string>> ResponseStream::read_some() { return transfer_->read_beyond(0); }

Task<Result<std::string>> ResponseStream::read_all(std::size_t limit) {
  return transfer_->read_all(limit);
}

void ResponseStream::discard_rest() { transfer_->discard_rest(); }

Client::Client(Executor executor) : pool_(std::make_shared<WirePool>(std::move(executor))) {}

Task<Opened> Client::open(std::string_view method, const Url& url, const Headers& headers,
                          std::string_view body, const FetchOptions& options) {
  return Transfer::open(pool_, method, url, headers, body, options);
}

Task<Result<Response>> Client::fetch(Request request, FetchOptions options) {
  const Result<Url> url = Url::parse(request.target);
  if (!url) co_return url.error();
  Opened stream = co_await open(request.method, *url, request.headers, request.body, options);
  if (!stream) co_return Failure{stream.error().message};
  Result<std::string> body = co_await stream->read_all(options.body_limit);
  if (!body) co_return body.error();
  co_return Response{stream->status(), stream->headers(), std::move(*body)};
}

}  // namespace autogate::mcp::http
