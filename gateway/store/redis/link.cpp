#include "gateway/store/redis/link.hpp"

#include <deque>

#include "gateway/store/records.hpp"
#include "mcp/http/wire.hpp"
#include "mcp/log.hpp"

namespace autogate::store::redis {
namespace {

constexpr std::chrono::seconds longest_silence(3);
constexpr std::chrono::seconds heartbeat(2);
constexpr std::chrono::milliseconds watch_interval(250);
constexpr std::chrono::milliseconds reconnect_delay(100);

bool is_notification(const Reply& reply) {
  return reply.elements.size() == 3 && reply.elements[0].text == "message";
}

}  // namespace

struct Link::Request {
  void finish(Reply with) {
    reply = std::move(with);
    answered->ring();
  }
  void fail(const std::string& cause) { finish({.type = Reply::Type::error, .text = cause}); }

  std::string bytes;
  Reply reply;
  std::shared_ptr<Bell> answered = std::make_shared<Bell>();
};

/// Owned by its coroutines alone, so that its socket goes with their loop.
struct Link::Connection : std::enable_shared_from_this<Connection> {
  explicit Connection(mcp::Executor on) : executor(std::move(on)), wire(executor) {}

  void send(std::shared_ptr<Request> request) {
    if (awaited.empty()) last_heard = mcp::Clock::now();
    write(std::exchange(request->bytes, {}));
    awaited.push_back(std::move(request));
  }

  void write(std::string_view bytes) {
    outbox += bytes;
    if (!std::exchange(writing, true)) mcp::spawn(executor, empty_outbox(shared_from_this()));
  }

  static mcp::Task<> empty_outbox(std::shared_ptr<Connection> self) {
    while (!self->outbox.empty()) {
      const std::string bytes = std::exchange(self->outbox, {});
      const mcp::http::Wire::Code code = co_await self->wire.write(bytes, "");
      if (code) self->end(code.message());
    }
    self->writing = false;
  }

  /// Throws Unavailable once the connection has ended.
  mcp::Task<Reply> next_reply() {
    while (true) {
      if (std::optional<Reply> reply = reader.next()) co_return std::move(*reply);
      mcp::http::Wire::Code code;
      const std::size_t count = co_await wire.read(code);
      if (code) throw Unavailable(end("the connection was lost"));
      last_heard = mcp::Clock::now();
      reader.feed(wire.received(count));
    }
  }

  /// For use before any request is sent.
  mcp::Task<Reply> exchange(const Command& command) {
    write(encode(command));
    return next_reply();
  }

  /// A server that hangs, or a network that drops packets, shows only as silence.
  static mcp::Task<> watch(std::shared_ptr<Connection> self) {
    while (self->cause.empty()) {
      const auto silence = mcp::Clock::now() - self->last_heard;
      if (self->signed_in && self->awaited.empty()) {
        if (silence > heartbeat) self->send(std::make_shared<Request>(Request{encode({"PING"})}));
      } else if (silence > longest_silence) {
        self->end("no answer within " + std::to_string(longest_silence.count()) + " s");
      }
      co_await doze(watch_interval);
    }
  }

  /// Returns the first cause that was given.
  const std::string& end(const std::string& why) {
    if (cause.empty()) cause = why;
    wire.abort();
    return cause;
  }

  mcp::Executor executor;
  mcp::http::Wire wire;
  ReplyReader reader;
  std::string outbox;
  std::deque<std::shared_ptr<Request>> awaited;
  mcp::Clock::time_point last_heard = mcp::Clock::now();
  std::string cause;
  bool writing = false;
  bool signed_in = false;
};

Link::Link(Background& background, mcp::Result<Address> address, std::string ca_file, Role role)
    : background_(background),
      address_(std::move(address)),
      ca_file_(std::move(ca_file)),
      role_(std::move(role)) {}

void Link::start() {
  if (address_) std::call_once(started_, [this] { mcp::spawn(background_.executor(), keep_up()); });
}

mcp::Task<Reply> Link::send(Command command) {
  if (!address_) throw Unavailable(address_.error().message);
  start();
  const auto request = std::make_shared<Request>();
  request->bytes = encode(command);
  mcp::post(background_.executor(), [this, request] { submit(request); });
  co_await request->answered->wait(mcp::never);
  if (request->reply.type == Reply::Type::error) {
    throw Unavailable("Redis at " + address_->server.host_and_port() + ": " + request->reply.text);
  }
  co_return std::move(request->reply);
}

void Link::submit(std::shared_ptr<Request> request) {
  if (const std::shared_ptr<Connection> connection = connection_.lock()) {
    connection->send(std::move(request));
  } else if (problem_.empty()) {
    early_.push_back(std::move(request));
  } else {
    request->fail(problem_);
  }
}

mcp::Task<> Link::keep_up() {
  while (true) {
    const auto connection = std::make_shared<Connection>(background_.executor());
    mcp::spawn(connection->executor, Connection::watch(connection));
    try {
      co_await sign_in(connection);
      came_up(connection);
      co_await deliver_replies(connection);
    } catch (const std::exception& error) {
      went_down(*connection, connection->end(error.what()));
    }
    co_await doze(reconnect_delay);
  }
}

mcp::Task<> Link::sign_in(std::shared_ptr<Connection> connection) {
  const std::optional<mcp::Failure> failure =
      co_await connection->wire.connect_directly(address_->server, ca_file_);
  if (failure) throw Unavailable(failure->message);

  if (!address_->user.empty() || !address_->password.empty()) {
    Command auth{"AUTH", address_->password};
    if (!address_->user.empty()) auth.insert(auth.begin() + 1, address_->user);
    const Reply reply = co_await connection->exchange(auth);
    // The server's own words can quote the password.
    if (reply.type == Reply::Type::error) throw Unavailable("it refused the user or password");
  }
  std::vector<Command> commands{role_.greeting};
  if (address_->database != "0") commands.insert(commands.begin(), {"SELECT", address_->database});
  Reply reply;
  for (const Command& command : commands) {
    reply = co_await connection->exchange(command);
    if (reply.type == Reply::Type::error) throw Unavailable(reply.text);
  }
  role_.greeted(reply);
}

mcp::Task<> Link::deliver_replies(std::shared_ptr<Connection> connection) {
  while (true) {
    Reply reply = co_await connection->next_reply();
    if (role_.notified && is_notification(reply)) {
      role_.notified(reply.elements[2].text);
      continue;
    }
    // After a failover the name leads elsewhere, while this connection has a replica at its end.
    if (reply.type == Reply::Type::error && reply.text.starts_with("READONLY")) {
      throw Unavailable("it is a read-only replica");
    }
    if (connection->awaited.empty()) throw Unavailable("it sent a reply to no command");
    connection->awaited.front()->finish(std::move(reply));
    connection->awaited.pop_front();
  }
}

void Link::came_up(const std::shared_ptr<Connection>& connection) {
  if (!problem_.empty() && !role_.notified) {
    log::info("Redis at " + address_->server.host_and_port() + " is reachable again");
  }
  problem_.clear();
  connection->signed_in = true;
  connection_ = connection;
  up_ = true;
  for (std::shared_ptr<Request>& request : std::exchange(early_, {})) submit(std::move(request));
}

void Link::went_down(Connection& connection, const std::string& cause) {
  if (up_.exchange(false) && !role_.notified) {
    log::warn("Redis at " + address_->server.host_and_port() + " is away: " + cause);
  }
  problem_ = cause;
  connection_.reset();
  for (const auto& request : std::exchange(connection.awaited, {})) request->fail(problem_);
  for (const auto& request : std::exchange(early_, {})) request->fail(problem_);
}

}  // namespace autogate::store::redis
