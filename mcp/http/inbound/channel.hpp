#pragma once

#include <memory>
#include <span>
#include <string_view>

#include <boost/asio/ip/tcp.hpp>
#include <openssl/types.h>

#include "mcp/async.hpp"

namespace autogate::mcp::http::inbound {

/// Throws, naming the file, if the certificate or the key cannot be used.
[[nodiscard]] std::shared_ptr<SSL_CTX> tls_context(const std::string& certificate_file,
                                                   const std::string& key_file);

/// An accepted socket, perhaps under TLS. OpenSSL works on the descriptor itself, and not through
/// Asio's stream, so that a channel can change executors and can write without waiting.
class Channel {
 public:
  using Socket = boost::asio::ip::tcp::socket;

  struct Progress {
    std::size_t bytes = 0;  ///< If there are none, and it has not ended, wait for `blocked_on`.
    bool ended = false;
    Socket::wait_type blocked_on = Socket::wait_write;
  };

  /// `tls` may be null.
  Channel(Socket socket, SSL_CTX* tls);

  /// Calls `done` later, with the count of bytes: 0 at the end, on failure or on `cancel`.
  template <typename Done>
  void read(std::span<char> room, Done done) {
    if (tls_) return read_decrypted(room, std::move(done));
    socket_.async_read_some(
        boost::asio::buffer(room.data(), room.size()),
        [done = std::move(done)](boost::system::error_code, std::size_t count) { done(count); });
  }

  Progress write_at_once(std::string_view bytes);
  [[nodiscard]] Socket& socket() { return socket_; }

  void cancel();
  /// Nothing may be under way.
  void move_to(const Executor& executor);
  void end_output();
  void close();

 private:
  void read_decrypted(std::span<char> room, std::function<void(std::size_t)> done);
  [[nodiscard]] Progress progress_of(int outcome, std::size_t bytes) const;

  Socket socket_;
  std::shared_ptr<SSL> tls_;
};

}  // namespace autogate::mcp::http::inbound
