#include "mcp/http/inbound/channel.hpp"

#include <stdexcept>

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace autogate::mcp::http::inbound {

std::shared_ptr<SSL_CTX> tls_context(const std::string& certificate_file,
                                     const std::string& key_file) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS |
                                      SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file.c_str()) != 1) {
    throw std::runtime_error("cannot read a PEM certificate from " + certificate_file);
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    throw std::runtime_error("cannot read the certificate's PEM private key from " + key_file);
  }
  return context;
}

Channel::Channel(Socket socket, SSL_CTX* tls) : socket_(std::move(socket)) {
  boost::system::error_code found_on_first_read;
  socket_.set_option(boost::asio::ip::tcp::no_delay(true), found_on_first_read);
  socket_.non_blocking(true, found_on_first_read);
  if (tls == nullptr) return;
  tls_.reset(SSL_new(tls), SSL_free);
  SSL_set_fd(tls_.get(), socket_.native_handle());
  SSL_set_accept_state(tls_.get());
}

void Channel::read_decrypted(std::span<char> room, std::function<void(std::size_t)> done) {
  Progress progress{.ended = true};
  if (socket_.is_open()) {
    std::size_t count = 0;
    ERR_clear_error();
    const int outcome = SSL_read_ex(tls_.get(), room.data(), room.size(), &count);
    progress = progress_of(outcome, count);
  }
  if (progress.bytes > 0 || progress.ended) {
    post(socket_.get_executor(), [done = std::move(done), progress] { done(progress.bytes); });
    return;
  }
  socket_.async_wait(progress.blocked_on,
                     [this, room, done = std::move(done)](boost::system::error_code failure) {
                       failure ? done(0) : read_decrypted(room, done);
                     });
}

Channel::Progress Channel::write_at_once(std::string_view bytes) {
  if (!socket_.is_open()) return {.ended = true};
  if (tls_) {
    std::size_t count = 0;
    ERR_clear_error();
    const int outcome = SSL_write_ex(tls_.get(), bytes.data(), bytes.size(), &count);
    return progress_of(outcome, count);
  }
  boost::system::error_code failure;
  const std::size_t count = socket_.write_some(boost::asio::buffer(bytes), failure);
  return {count, failure && failure != boost::asio::error::would_block};
}

Channel::Progress Channel::progress_of(int outcome, std::size_t bytes) const {
  switch (SSL_get_error(tls_.get(), outcome)) {
    case SSL_ERROR_NONE:
      return {.bytes = bytes};
    case SSL_ERROR_WANT_READ:
      return {.blocked_on = Socket::wait_read};
    case SSL_ERROR_WANT_WRITE:
      return {.blocked_on = Socket::wait_write};
    default:
      return {.ended = true};
  }
}

void Channel::cancel() {
  boost::system::error_code already_closed;
  socket_.cancel(already_closed);
}

void Channel::move_to(const Executor& executor) {
  boost::system::error_code found_on_next_use;
  const auto protocol = socket_.local_endpoint(found_on_next_use).protocol();
  Socket moved(executor);
  moved.assign(protocol, socket_.release(found_on_next_use), found_on_next_use);
  moved.non_blocking(true, found_on_next_use);
  socket_ = std::move(moved);
}

void Channel::end_output() {
  if (tls_ && socket_.is_open()) SSL_shutdown(tls_.get());
  boost::system::error_code already_closed;
  socket_.shutdown(Socket::shutdown_send, already_closed);
}

void Channel::close() {
  boost::system::error_code already_closed;
  socket_.close(already_closed);
}

}  // namespace autogate::mcp::http::inbound
