#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/asio/steady_timer.hpp>

#include "mcp/http/inbound/channel.hpp"
#include "mcp/http/inbound/request_parser.hpp"
#include "mcp/http/inbound/site.hpp"
#include "mcp/service.hpp"

namespace autogate::mcp::http::inbound {

/// One client's connection, serving one request at a time. A read stays open while the handler
/// runs: it notices a client that leaves, and it is the first read of the next request.
class Connection final : public Exchange, public std::enable_shared_from_this<Connection> {
 public:
  Connection(std::shared_ptr<Site> site, std::size_t worker, Channel channel);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override;

  /// On its worker, as all that follows.
  void start();
  void close_if_idle();
  void close();

  Request& request() override { return request_; }
  [[nodiscard]] std::size_t worker() const override { return worker_; }
  void respond(Response response) override;
  void begin_stream(Headers headers) override;
  void send(std::string bytes) override;
  [[nodiscard]] std::size_t backlog() const override { return backlog_; }
  std::stop_token disconnected() override { return gone_.get_token(); }
  void when_quiet(std::function<void()> keep_alive) override;
  void move_to(std::size_t worker) override { destination_ = worker; }

 private:
  enum class Phase {
    receiving,
    handling,
    moving,
    flushing,   ///< The answer is complete, but not yet taken.
    lingering,  ///< Discards input, since closing on it could destroy the answer in transit.
    closed,
  };
  enum class Answered { not_yet, streaming, wholly };

  void read();
  void on_read(std::size_t count);
  void parse();
  bool admit_head();
  void refuse(unsigned status, const Error& error);
  void refuse_unparsable(const boost::system::error_code& cause);

  void handle();
  void on_handled(const std::exception_ptr& failure);
  void move();
  void await_next_request();
  void count_as_unfinished(bool unfinished);

  [[nodiscard]] std::string head(unsigned status, const Headers& headers, std::size_t room) const;
  void queue(std::string bytes);
  void flush();
  void resume_writing();

  void enrol();
  void resign();
  void watch();
  void on_tick();

  std::shared_ptr<Site> site_;
  std::size_t worker_;
  Channel channel_;
  std::shared_ptr<boost::asio::steady_timer> watchdog_;  ///< Null unless a worker has it.
  unsigned quiet_ticks_ = 0;
  Phase phase_ = Phase::receiving;
  std::stop_source gone_;
  bool unfinished_ = false;

  std::vector<char> input_;
  std::size_t parsed_ = 0;
  std::size_t filled_ = 0;
  bool reading_ = false;
  Request request_;
  std::optional<RequestParser> parser_;
  bool head_admitted_ = false;

  Answered answered_ = Answered::not_yet;
  bool reusable_ = true;
  std::string foreign_origin_;  ///< Of a page that may read the answer.
  std::optional<std::size_t> destination_;
  std::function<void()> keep_alive_;

  std::list<std::string> output_;
  std::size_t written_ = 0;  ///< Of the first in `output_`.
  std::size_t backlog_ = 0;
  bool waiting_to_write_ = false;
};

}  // namespace autogate::mcp::http::inbound
