#include "mcp/http/server.hpp"

#include <stdexcept>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "mcp/http/inbound/connection.hpp"

namespace autogate::mcp::http {
namespace {

boost::asio::ip::tcp::acceptor listening_socket(const Executor& executor, std::string host,
                                                unsigned short port) {
  using boost::asio::ip::tcp;
  const std::string place = host + ":" + std::to_string(port);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host == "localhost") host = "127.0.0.1";
  try {
    const auto found =
        tcp::resolver(executor).resolve(host, std::to_string(port), tcp::resolver::numeric_service);
    return {executor, found.begin()->endpoint()};
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error("cannot listen on " + place + ": " + failure.code().message());
  }
}

}  // namespace

class Server::Listener {
 public:
  explicit Listener(std::shared_ptr<inbound::Site> site)
      : site_(std::move(site)),
        acceptor_(listening_socket(site_->workers.front().executor, site_->options.host,
                                   site_->options.port)),
        port_(acceptor_.local_endpoint().port()) {}

  static Task<> accept_all(std::shared_ptr<Listener> self) {
    constexpr std::chrono::milliseconds pause_when_out_of_files{100};
    const auto& site = self->site_;
    for (std::size_t turn = 0; self->acceptor_.is_open(); ++turn) {
      const std::size_t worker = turn % site->workers.size();
      const Executor& executor = site->workers[worker].executor;
      boost::system::error_code failure;
      inbound::Channel::Socket socket(executor);
      co_await self->acceptor_.async_accept(
          socket, boost::asio::redirect_error(boost::asio::use_awaitable, failure));
      if (!failure) {
        auto connection = std::make_shared<inbound::Connection>(
            site, worker, inbound::Channel(std::move(socket), site->tls.get()));
        post(executor, [connection = std::move(connection)] { connection->start(); });
      } else if (self->acceptor_.is_open()) {
        co_await sleep_for(pause_when_out_of_files);
      }
    }
  }

  /// Stops accepting, and has `action` done to every connection, on its worker.
  static void wind_down(const std::shared_ptr<Listener>& self,
                        void (inbound::Connection::*action)()) {
    self->site_->draining = true;
    post(self->site_->workers.front().executor, [self] { self->acceptor_.close(); });
    for (inbound::Site::Worker& worker : self->site_->workers) {
      post(worker.executor, [site = self->site_, &worker, action] {
        // A copy, since those that close leave the set.
        for (auto* connection : std::unordered_set(worker.connections)) (connection->*action)();
      });
    }
  }

  [[nodiscard]] bool has_unfinished() const { return site_->unfinished > 0; }
  [[nodiscard]] unsigned short port() const { return port_; }

 private:
  std::shared_ptr<inbound::Site> site_;
  boost::asio::ip::tcp::acceptor acceptor_;
  unsigned short port_;
};

Server::Server(std::vector<Executor> workers, ServerOptions options, Handler handler) {
  auto site = std::make_shared<inbound::Site>();
  for (Executor& executor : workers) site->workers.push_back({std::move(executor)});
  if (!options.certificate_file.empty() || !options.key_file.empty()) {
    site->tls = inbound::tls_context(options.certificate_file, options.key_file);
  }
  site->options = std::move(options);
  site->handler = std::move(handler);
  listener_ = std::make_shared<Listener>(site);
  spawn(site->workers.front().executor, Listener::accept_all(listener_));
}

// NOLINTNEXTLINE(bugprone-exception-escape): posting throws only when memory has run out.
// NOLINTNEXTLINE(bugprone-exception-escape)
Server::~Server() { Listener::wind_down(listener_, &inbound::Connection::close); }

unsigned short Server::port() const { return listener_->port(); }

Task<> Server::drain(Deadline deadline) {
  constexpr std::chrono::milliseconds between_looks{10};
  Listener::wind_down(listener_, &inbound::Connection::close_if_idle);
  do {
    co_await sleep_for(between_looks);
  } while (listener_->has_unfinished() && Clock::now() < deadline);
}

}  // namespace autogate::mcp::http
