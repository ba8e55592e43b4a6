#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

#include "mcp/async.hpp"
#include "mcp/http/response_parser.hpp"
#include "mcp/http/url.hpp"

namespace autogate::mcp::http {

/// One outgoing connection: TCP, perhaps through a proxy, perhaps under TLS.
class Wire {
 public:
  using Code = boost::system::error_code;

  explicit Wire(const Executor& executor) : socket_(executor) {}

  Task<std::optional<Failure>> connect(const Url& url, const std::string& ca_file);
  /// Ignores the proxy variables, which are meant for HTTP.
  Task<std::optional<Failure>> connect_directly(const Url& url, const std::string& ca_file);

  /// The request line, Host, and what a proxy needs.
  [[nodiscard]] std::string start_of_request(std::string_view method, const Url& url) const;

  /// Writes without waiting, where that is possible, and leaves the views at what remains.
  void write_at_once(std::string_view& head, std::string_view& body);
  Task<Code> write(std::string_view head, std::string_view body);

  /// Give the outcome of each `read` to `absorb`, which feeds the parser.
  Task<std::size_t> read(Code& code);
  [[nodiscard]] Code absorb(ResponseParser& parser, std::size_t count, Code code);
  /// The bytes of the last `read`, for another protocol than HTTP, in place of `absorb`.
  [[nodiscard]] std::string_view received(std::size_t count) const {
    return {buffer_.data(), count};
  }
  [[nodiscard]] bool has_unparsed() const { return filled_ > 0; }

  /// False once the peer has closed this idle connection.
  [[nodiscard]] bool is_quiet();

  /// Fails whatever is under way, and all that follows.
  void abort();

 private:
  using Endpoints = std::vector<boost::asio::ip::tcp::endpoint>;
  struct Lookup;

  Task<Result<Endpoints>> look_up(const Url& url);
  Task<std::optional<Failure>> dial(const Url& url);
  Task<std::optional<Failure>> tunnel_to(const Url& url);
  Task<std::optional<Failure>> secure(const Url& url, const std::string& ca_file);

  boost::asio::ip::tcp::socket socket_;
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls_;
  std::optional<Url> proxy_;
  std::stop_source aborted_;
  std::vector<char> buffer_ = std::vector<char>(4096);
  std::size_t filled_ = 0;
};

}  // namespace autogate::mcp::http
