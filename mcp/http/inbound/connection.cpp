#include "mcp/http/inbound/connection.hpp"

#include <array>
#include <charconv>
#include <cstring>

#include <boost/asio/co_spawn.hpp>
#include <boost/beast/http/error.hpp>
#include <boost/beast/http/status.hpp>

#include "mcp/http/inbound/origin_check.hpp"
#include "mcp/log.hpp"
#include "mcp/message.hpp"

namespace autogate::mcp::http::inbound {
namespace {

constexpr std::size_t usual_input = 4096;
constexpr std::size_t largest_input = std::size_t{256} << 10U;
constexpr std::size_t largest_joined_write = std::size_t{16} << 10U;
constexpr std::size_t spare_backlog = std::size_t{32} << 20U;  ///< Beyond one whole message.

constexpr std::chrono::seconds watchdog_tick{5};
constexpr unsigned ticks_until_keep_alive = 3;
constexpr unsigned ticks_until_stalled = 12;
// Longer than balancers keep their idle connections, so that they close first.
constexpr unsigned ticks_until_idle = 130;

Response error_response(unsigned status, const Error& error) {
  return {status, {{"Content-Type", "application/json"}}, write_error({}, error)};
}

Response preflight_response(const Headers& asked) {
  const std::string headers(find_header(asked, "Access-Control-Request-Headers").value_or(""));
  return {204,
          {{"Access-Control-Allow-Methods", "GET, POST, DELETE"},
           {"Access-Control-Allow-Headers", headers},
           {"Access-Control-Max-Age", "600"}}};
}

void append_header(std::string& head, std::string_view name, std::string_view value) {
  if (value.find('\n') != std::string_view::npos || value.find('\r') != std::string_view::npos) {
    return;
  }
  head.append(name).append(": ").append(value).append("\r\n");
}

}  // namespace

Connection::Connection(std::shared_ptr<Site> site, std::size_t worker, Channel channel)
    : site_(std::move(site)), worker_(worker), channel_(std::move(channel)), input_(usual_input) {}

Connection::~Connection() {
  count_as_unfinished(false);
  resign();
}

void Connection::start() {
  enrol();
  parser_.emplace(request_, site_->options.body_limit);
  read();
}

void Connection::close_if_idle() {
  if (phase_ == Phase::receiving && !unfinished_) close();
}

void Connection::close() {
  phase_ = Phase::closed;
  channel_.close();
  resign();
  output_.clear();
  count_as_unfinished(false);
  // Later, since a handler that finds the client gone by sending is in the middle of something.
  post(site_->workers[worker_].executor, [gone = gone_]() mutable { gone.request_stop(); });
}

void Connection::read() {
  if (reading_ || phase_ == Phase::closed) return;
  if (gone_.stop_requested()) {
    if (phase_ == Phase::receiving || phase_ == Phase::lingering) close();
    return;
  }
  const bool was_full = filled_ == input_.size();
  std::memmove(input_.data(), input_.data() + parsed_, filled_ - parsed_);
  filled_ -= std::exchange(parsed_, 0);
  if (was_full && input_.size() < largest_input) {
    input_.resize(input_.size() * 4);
  } else if (filled_ == 0 && phase_ == Phase::handling && input_.size() > largest_joined_write) {
    input_ = std::vector<char>(usual_input);
  }
  if (filled_ == input_.size()) {
    if (phase_ == Phase::receiving) close();
    return;
  }
  reading_ = true;
  channel_.read(std::span(input_).subspan(filled_),
                [self = shared_from_this()](std::size_t count) { self->on_read(count); });
}

void Connection::on_read(std::size_t count) {
  reading_ = false;
  filled_ += count;
  if (phase_ == Phase::moving) return move();
  if (count == 0) gone_.request_stop();
  if (phase_ == Phase::lingering) parsed_ = filled_;
  phase_ == Phase::receiving ? parse() : read();
}

void Connection::parse() {
  while (parsed_ < filled_ && !parser_->is_done()) {
    // A head has a fixed time to arrive; a body need only keep coming.
    if (!unfinished_ || head_admitted_) quiet_ticks_ = 0;
    count_as_unfinished(true);
    boost::system::error_code flaw;
    parsed_ += parser_->put(boost::asio::buffer(&input_[parsed_], filled_ - parsed_), flaw);
    if (flaw == boost::beast::http::error::need_more) break;
    if (flaw) return refuse_unparsable(flaw);
    if (parser_->is_header_done() && !std::exchange(head_admitted_, true) && !admit_head()) return;
  }
  parser_->is_done() ? handle() : read();
}

bool Connection::admit_head() {
  if (const auto reason = forbidden(request_.headers, site_->options)) {
    refuse(403, {error_code::invalid_request, "Forbidden: " + *reason});
    return false;
  }
  if (!parser_->chunked() && find_header(request_.headers, "Transfer-Encoding")) {
    refuse(400, {error_code::invalid_request, "Invalid HTTP: Transfer-Encoding must be chunked"});
    return false;
  }
  reusable_ = parser_->keep_alive() && parser_->knows_chunks();
  const auto origin = find_header(request_.headers, "Origin");
  foreign_origin_ = origin && is_listed_origin(*origin, site_->options) ? *origin : "";
  if (parsed_ == filled_ && !parser_->is_done() && find_header(request_.headers, "Expect")) {
    queue("HTTP/1.1 100 Continue\r\n\r\n");
    flush();
  }
  return phase_ == Phase::receiving;
}

void Connection::refuse_unparsable(const boost::system::error_code& cause) {
  if (cause == boost::beast::http::error::body_limit) {
    refuse(413, too_large(site_->options.body_limit));
  } else if (cause == boost::beast::http::error::header_limit) {
    refuse(431, {error_code::invalid_request, "The headers exceed the limit of 64 KiB"});
  } else {
    refuse(400, {error_code::invalid_request, "Invalid HTTP: " + cause.message()});
  }
}

void Connection::refuse(unsigned status, const Error& error) {
  phase_ = Phase::handling;
  reusable_ = false;
  respond(error_response(status, error));
  on_handled(nullptr);
}

void Connection::handle() {
  phase_ = Phase::handling;
  quiet_ticks_ = 0;
  if (request_.method == "OPTIONS" && !foreign_origin_.empty()) {
    respond(preflight_response(request_.headers));
    // Not at once, or a run of pipelined requests would nest without bound.
    post(site_->workers[worker_].executor, [self = shared_from_this()] { self->on_handled({}); });
    return;
  }
  const auto done = [self = shared_from_this()](const std::exception_ptr& failure) {
    self->on_handled(failure);
  };
  try {
    boost::asio::co_spawn(site_->workers[worker_].executor, site_->handler(*this), done);
  } catch (const std::exception&) {
    done(std::current_exception());
  }
  if (phase_ == Phase::handling && !destination_) read();
}

void Connection::on_handled(const std::exception_ptr& failure) {
  keep_alive_ = nullptr;
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    log::error(std::string("internal error: ") + error.what());
  }
  if (phase_ == Phase::closed) return;
  if (destination_) {
    phase_ = Phase::moving;
    reading_ ? channel_.cancel() : move();
    return;
  }
  if (answered_ == Answered::not_yet) {
    respond(error_response(500, {error_code::internal, "Internal error"}));
  } else if (answered_ == Answered::streaming && parser_->knows_chunks()) {
    queue("0\r\n\r\n");
  }
  if (phase_ == Phase::closed) return;
  phase_ = Phase::flushing;
  flush();
}

void Connection::move() {
  resign();
  worker_ = *std::exchange(destination_, std::nullopt);
  const Executor& executor = site_->workers[worker_].executor;
  channel_.move_to(executor);
  post(executor, [self = shared_from_this()] {
    self->enrol();
    self->handle();
  });
}

void Connection::await_next_request() {
  count_as_unfinished(false);
  quiet_ticks_ = 0;
  std::string().swap(request_.body);
  if (!reusable_ || site_->draining) {
    phase_ = Phase::lingering;
    channel_.end_output();
    parsed_ = filled_;
    read();
    return;
  }
  phase_ = Phase::receiving;
  answered_ = Answered::not_yet;
  head_admitted_ = false;
  parser_.emplace(request_, site_->options.body_limit);
  parse();
}

void Connection::count_as_unfinished(bool unfinished) {
  if (std::exchange(unfinished_, unfinished) == unfinished) return;
  unfinished ? ++site_->unfinished : --site_->unfinished;
}

std::string Connection::head(unsigned status, const Headers& headers, std::size_t room) const {
  namespace beast = boost::beast::http;
  constexpr std::size_t usual_head = 192;
  std::string text;
  text.reserve(usual_head + room);
  text.append("HTTP/1.1 ").append(std::to_string(status)).append(" ");
  text.append(beast::obsolete_reason(static_cast<beast::status>(status))).append("\r\n");
  for (const auto& [name, value] : headers) append_header(text, name, value);
  if (!reusable_ || site_->draining) append_header(text, "Connection", "close");
  if (!foreign_origin_.empty()) {
    append_header(text, "Access-Control-Allow-Origin", foreign_origin_);
    append_header(text, "Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate");
    append_header(text, "Vary", "Origin");
  }
  return text;
}

void Connection::respond(Response response) {
  if (answered_ != Answered::not_yet) return;
  answered_ = Answered::wholly;
  const bool joined = response.body.size() < largest_joined_write;
  std::string text = head(response.status, response.headers, joined ? response.body.size() : 0);
  const bool bodiless = response.status == 204 || response.status == 304;
  if (!bodiless) append_header(text, "Content-Length", std::to_string(response.body.size()));
  text += "\r\n";
  queue(std::move(text));
  if (!bodiless && request_.method != "HEAD") queue(std::move(response.body));
  if (std::exchange(waiting_to_write_, true)) return;
  // After the other replies that are ready have been made; see `give_way`.
  post(site_->workers[worker_].executor, [self = shared_from_this()] { self->resume_writing(); });
}

void Connection::begin_stream(Headers headers) {
  if (answered_ != Answered::not_yet) return;
  answered_ = Answered::streaming;
  if (parser_->knows_chunks()) headers.emplace_back("Transfer-Encoding", "chunked");
  queue(head(200, headers, 0) + "\r\n");
  flush();
}

void Connection::send(std::string bytes) {
  if (answered_ != Answered::streaming || bytes.empty() || phase_ == Phase::closed) return;
  if (backlog_ > site_->options.body_limit + spare_backlog) return close();
  const bool chunked = parser_->knows_chunks();
  if (chunked) {
    std::array<char, 2 * sizeof(std::size_t)> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), bytes.size(), 16).ptr;
    queue(std::string(digits.begin(), end) + "\r\n");
  }
  queue(std::move(bytes));
  if (chunked) queue("\r\n");
  flush();
}

void Connection::when_quiet(std::function<void()> keep_alive) {
  keep_alive_ = std::move(keep_alive);
}

void Connection::queue(std::string bytes) {
  if (phase_ == Phase::closed) return;
  backlog_ += bytes.size();
  if (!output_.empty() && output_.back().size() < largest_joined_write &&
      bytes.size() < largest_joined_write) {
    output_.back() += bytes;
  } else if (!bytes.empty()) {
    output_.push_back(std::move(bytes));
  }
}

void Connection::flush() {
  while (!output_.empty() && !waiting_to_write_) {
    const auto progress =
        channel_.write_at_once(std::string_view(output_.front()).substr(written_));
    if (progress.ended) return close();
    if (progress.bytes == 0) {
      waiting_to_write_ = true;
      channel_.socket().async_wait(
          progress.blocked_on,
          [self = shared_from_this()](boost::system::error_code) { self->resume_writing(); });
      return;
    }
    quiet_ticks_ = 0;
    backlog_ -= progress.bytes;
    written_ += progress.bytes;
    if (written_ == output_.front().size()) {
      output_.pop_front();
      written_ = 0;
    }
  }
  if (output_.empty() && phase_ == Phase::flushing) await_next_request();
}

void Connection::resume_writing() {
  waiting_to_write_ = false;
  flush();
}

void Connection::enrol() {
  site_->workers[worker_].connections.insert(this);
  watchdog_ = std::make_shared<boost::asio::steady_timer>(site_->workers[worker_].executor);
  watch();
}

void Connection::resign() {
  if (std::exchange(watchdog_, nullptr)) site_->workers[worker_].connections.erase(this);
}

void Connection::watch() {
  watchdog_->expires_after(watchdog_tick);
  // A tick may be on its way while the connection moves; it must then leave it alone.
  watchdog_->async_wait([this, alive = std::weak_ptr(watchdog_)](boost::system::error_code) {
    if (!alive.expired()) on_tick();
  });
}

void Connection::on_tick() {
  const auto self = shared_from_this();
  ++quiet_ticks_;
  watch();
  if (phase_ == Phase::handling && output_.empty()) {
    if (quiet_ticks_ >= ticks_until_keep_alive && keep_alive_) keep_alive_();
    return;
  }
  const bool idle = phase_ == Phase::receiving && !unfinished_;
  if (quiet_ticks_ > (idle ? ticks_until_idle : ticks_until_stalled)) close();
}

}  // namespace autogate::mcp::http::inbound
