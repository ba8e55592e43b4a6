#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mcp/async.hpp"
#include "mcp/http/message.hpp"

namespace autogate::mcp::http {

/// One request and its answer: either `respond`, or `begin_stream` and any number of `send`. The
/// answer is complete when the handler returns.
class Exchange {
 public:
  virtual ~Exchange() = default;

  [[nodiscard]] virtual Request& request() = 0;
  /// The index of the worker that the handler is running on.
  [[nodiscard]] virtual std::size_t worker() const = 0;

  virtual void respond(Response response) = 0;
  virtual void begin_stream(Headers headers) = 0;
  /// Queues bytes. A reader that falls too far behind is disconnected.
  virtual void send(std::string bytes) = 0;
  /// The bytes that are queued.
  [[nodiscard]] virtual std::size_t backlog() const = 0;

  /// Stops when the client goes away.
  [[nodiscard]] virtual std::stop_token disconnected() = 0;
  /// `keep_alive` is called whenever nothing has been sent for some 15 seconds.
  virtual void when_quiet(std::function<void()> keep_alive) = 0;

  /// In place of an answer: once the handler has returned, the connection moves to `worker`, and
  /// the handler is called again there with the same request.
  virtual void move_to(std::size_t worker) = 0;
};

struct ServerOptions {
  std::string host = "127.0.0.1";
  unsigned short port = 0;
  std::string certificate_file;  ///< With `key_file`, turns TLS on.
  std::string key_file;
  std::vector<std::string> allowed_hosts;    ///< Besides addresses and `localhost`; `*` is any.
  std::vector<std::string> allowed_origins;  ///< Besides the server's own.
  std::size_t body_limit = std::size_t{64} << 20U;
};

using Handler = std::function<Task<>(Exchange&)>;

/// Listens at once, and throws if it cannot. Spreads connections over `workers`, which must outlive
/// it.
class Server {
 public:
  Server(std::vector<Executor> workers, ServerOptions options, Handler handler);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();  // NOLINT(bugprone-exception-escape): only if memory runs out.

  [[nodiscard]] unsigned short port() const;

  /// Takes no more connections, and waits for the requests under way until `deadline`.
  Task<> drain(Deadline deadline);

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace autogate::mcp::http
