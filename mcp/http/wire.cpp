#include "mcp/http/wire.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <mutex>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/error.hpp>

#include "mcp/crypto.hpp"

namespace autogate::mcp::http {
namespace {

auto errors_into(Wire::Code& code) {
  return boost::asio::redirect_error(boost::asio::use_awaitable, code);
}

/// Cancels a socket's operation if this still lives after a while.
class SetUpTimer {
 public:
  explicit SetUpTimer(boost::asio::ip::tcp::socket& socket)
      : timer_(socket.get_executor(), std::chrono::seconds(10)) {
    timer_.async_wait([&socket, alive = std::weak_ptr(alive_)](Wire::Code ignored) {
      if (!alive.expired()) socket.cancel(ignored);
    });
  }

 private:
  boost::asio::steady_timer timer_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

std::string cause_of(const Wire::Code& code) {
  return code == boost::asio::error::operation_aborted ? "timed out" : code.message();
}

/// Made on first use, since loading the system's authorities takes tens of milliseconds.
Result<boost::asio::ssl::context*> trust_for(const std::string& ca_file) {
  static std::mutex guard;
  static std::map<std::string, boost::asio::ssl::context> contexts;
  const std::lock_guard lock(guard);
  if (const auto known = contexts.find(ca_file); known != contexts.end()) return &known->second;

  boost::asio::ssl::context context(boost::asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  context.set_verify_mode(boost::asio::ssl::verify_peer);
  Wire::Code code;
  if (ca_file.empty()) {
    context.set_default_verify_paths(code);
  } else if (context.load_verify_file(ca_file, code); code) {
    return Failure{"cannot read certificates from " + ca_file};
  }
  return &contexts.emplace(ca_file, std::move(context)).first->second;
}

bool is_address(const std::string& host) {
  Wire::Code is_name;
  boost::asio::ip::make_address(host, is_name);
  return !is_name;
}

std::string proxy_authorization(const Url& proxy) {
  if (proxy.credentials.empty()) return {};
  return "Proxy-Authorization: Basic " + to_base64(proxy.credentials) + "\r\n";
}

}  // namespace

Task<std::optional<Failure>> Wire::connect(const Url& url, const std::string& ca_file) {
  Result<std::optional<Url>> proxy = proxy_for(url);
  if (!proxy) co_return proxy.error();
  proxy_ = std::move(*proxy);
  if (!proxy_) co_return co_await connect_directly(url, ca_file);

  std::optional<Failure> failure = co_await dial(*proxy_);
  if (!failure && url.uses_tls()) failure = co_await tunnel_to(url);
  if (failure) co_return Failure{"proxy " + proxy_->origin + ": " + failure->message};
  if (url.uses_tls()) failure = co_await secure(url, ca_file);
  co_return failure;
}

Task<std::optional<Failure>> Wire::connect_directly(const Url& url, const std::string& ca_file) {
  std::optional<Failure> failure = co_await dial(url);
  if (!failure && url.uses_tls()) failure = co_await secure(url, ca_file);
  co_return failure;
}

/// Outlives a wait that is cut short, since a lookup cannot be.
struct Wire::Lookup {
  boost::asio::ip::tcp::resolver resolver;
  Signal done;
  Endpoints found;
  Code code;
};

Task<Result<Wire::Endpoints>> Wire::look_up(const Url& url) {
  if (is_address(url.host)) {
    co_return Endpoints{{boost::asio::ip::make_address(url.host), url.port}};
  }
  if (url.is_loopback()) {
    co_return Endpoints{{boost::asio::ip::address_v4::loopback(), url.port},
                        {boost::asio::ip::address_v6::loopback(), url.port}};
  }
  using Resolver = boost::asio::ip::tcp::resolver;
  const auto lookup = std::make_shared<Lookup>(Resolver(socket_.get_executor()));
  lookup->resolver.async_resolve(url.host, std::to_string(url.port),
                                 [lookup](Code code, const Resolver::results_type& results) {
                                   lookup->code = code;
                                   lookup->found.assign(results.begin(), results.end());
                                   lookup->done.raise();
                                 });
  co_await lookup->done.wait(aborted_.get_token());
  if (lookup->found.empty()) co_return Failure{"the host name cannot be resolved"};
  co_return lookup->found;
}

Task<std::optional<Failure>> Wire::dial(const Url& url) {
  const Result<Endpoints> endpoints = co_await look_up(url);
  if (!endpoints) co_return endpoints.error();
  Code first_error;
  for (const auto& endpoint : *endpoints) {
    if (aborted_.stop_requested()) break;
    Code code;
    socket_.close(code);
    const SetUpTimer timer(socket_);
    co_await socket_.async_connect(endpoint, errors_into(code));
    if (!code) {
      socket_.set_option(boost::asio::ip::tcp::no_delay(true), code);
      socket_.set_option(boost::asio::socket_base::keep_alive(true), code);
      socket_.non_blocking(true, code);
      co_return std::nullopt;
    }
    if (!first_error) first_error = code;
  }
  co_return Failure{cause_of(first_error)};
}

Task<std::optional<Failure>> Wire::tunnel_to(const Url& url) {
  const SetUpTimer timer(socket_);
  const std::string request = "CONNECT " + url.host_and_port() +
                              " HTTP/1.1\r\nHost: " + url.host_and_port() + "\r\n" +
                              proxy_authorization(*proxy_) + "\r\n";
  Code code = co_await write(request, "");
  Response response;
  ResponseParser parser(response);
  parser.skip(true);
  while (!code && !parser.is_header_done()) {
    const std::size_t count = co_await read(code);
    code = absorb(parser, count, code);
  }
  if (code) co_return Failure{cause_of(code)};
  if (response.status / 100 != 2) co_return Failure{"HTTP " + std::to_string(response.status)};
  co_return std::nullopt;
}

Task<std::optional<Failure>> Wire::secure(const Url& url, const std::string& ca_file) {
  const Result<boost::asio::ssl::context*> trust = trust_for(ca_file);
  if (!trust) co_return trust.error();
  SSL* const session = tls_.emplace(socket_, **trust).native_handle();
  if (SSL_set1_host(session, url.host.c_str()) != 1) co_return Failure{"the host name is invalid"};
  if (!is_address(url.host)) SSL_set_tlsext_host_name(session, url.host.c_str());

  const SetUpTimer timer(socket_);
  Code code;
  co_await tls_->async_handshake(boost::asio::ssl::stream_base::client, errors_into(code));
  if (!code) co_return std::nullopt;
  const long verdict = SSL_get_verify_result(session);
  if (verdict == X509_V_OK) co_return Failure{"the TLS handshake failed: " + cause_of(code)};
  co_return Failure{std::string("its TLS certificate is not trusted: ") +
                    X509_verify_cert_error_string(verdict)};
}

std::string Wire::start_of_request(std::string_view method, const Url& url) const {
  const bool relayed = proxy_ && !tls_;
  std::string head;
  head.reserve(512);
  head.append(method).append(" ");
  if (relayed) head += url.origin;
  head.append(url.target).append(" HTTP/1.1\r\nHost: ").append(url.authority()).append("\r\n");
  if (relayed) head += proxy_authorization(*proxy_);
  return head;
}

void Wire::write_at_once(std::string_view& head, std::string_view& body) {
  if (tls_) return;
  Code left_for_write;
  const std::array parts = {boost::asio::buffer(head), boost::asio::buffer(body)};
  const std::size_t count = socket_.write_some(parts, left_for_write);
  const std::size_t of_head = std::min(count, head.size());
  head.remove_prefix(of_head);
  body.remove_prefix(count - of_head);
}

Task<Wire::Code> Wire::write(std::string_view head, std::string_view body) {
  Code code;
  const std::array parts = {boost::asio::buffer(head), boost::asio::buffer(body)};
  if (tls_) {
    co_await boost::asio::async_write(*tls_, parts, errors_into(code));
  } else {
    co_await boost::asio::async_write(socket_, parts, errors_into(code));
  }
  co_return code;
}

Task<std::size_t> Wire::read(Code& code) {
  const auto room = boost::asio::buffer(buffer_) + filled_;
  return tls_ ? tls_->async_read_some(room, errors_into(code))
              : socket_.async_read_some(room, errors_into(code));
}

Wire::Code Wire::absorb(ResponseParser& parser, std::size_t count, Code code) {
  const bool ended =
      code == boost::asio::error::eof || code == boost::asio::ssl::error::stream_truncated;
  if (ended && parser.is_header_done()) parser.put_eof(code);
  if (code || ended) return code;

  filled_ += count;
  if (filled_ == buffer_.size() && filled_ < ResponseParser::largest_head) {
    buffer_.resize(filled_ * 4);
  }
  const std::size_t used = parser.put(boost::asio::buffer(buffer_.data(), filled_), code);
  filled_ -= used;
  std::memmove(buffer_.data(), buffer_.data() + used, filled_);
  if (filled_ == buffer_.size()) return make_error_code(boost::beast::http::error::header_limit);
  return code == boost::beast::http::error::need_more ? Code() : code;
}

bool Wire::is_quiet() {
  char byte = 0;
  Code code;
  socket_.receive(boost::asio::buffer(&byte, 1), boost::asio::socket_base::message_peek, code);
  return code == boost::asio::error::would_block;
}

void Wire::abort() {
  aborted_.request_stop();
  Code ignored;
  socket_.close(ignored);
}

}  // namespace autogate::mcp::http
