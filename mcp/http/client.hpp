#pragma once

#include <memory>
#include <string>

#include "mcp/async.hpp"
#include "mcp/http/message.hpp"
#include "mcp/http/url.hpp"
#include "mcp/result.hpp"

namespace autogate::mcp::http {

struct FetchOptions {
  Deadline deadline = never;
  std::stop_token stop;
  std::string ca_file;  ///< Trusted in place of the system's authorities.
  std::size_t body_limit = std::size_t{8} << 20U;
  /// May be sent again if a kept connection turns out to be closed, so it can arrive twice.
  bool repeatable = true;
};

struct SendFailure {
  std::string message;
  bool may_have_arrived = false;
};

class Transfer;

/// A response whose body is still arriving, under the deadline and stop token of its request.
/// Dropping it before the end closes the connection.
class ResponseStream {
 public:
  explicit ResponseStream(std::shared_ptr<Transfer> transfer) : transfer_(std::move(transfer)) {}

  [[nodiscard]] unsigned status() const;
  [[nodiscard]] const Headers& headers() const;

  /// Empty at the end of the body.
  Task<Result<std::string>> read_some();
  Task<Result<std::string>> read_all(std::size_t limit);

  /// Awaits the end of the body briefly, in the background, so that the connection can be kept.
  void discard_rest();

 private:
  std::shared_ptr<Transfer> transfer_;
};

using Opened = boost::system::result<ResponseStream, SendFailure>;

class WirePool;

/// HTTP/1.1 with kept connections, verified TLS and the usual proxy variables, for one executor,
/// which must outlive it. Making one costs nothing until it is used. It follows no redirect, and
/// its failures show no more of a URL than the origin.
class Client {
 public:
  explicit Client(Executor executor);

  Task<Result<Response>> fetch(Request request, FetchOptions options);

  /// Ends with the response's head. The arguments must last until then.
  Task<Opened> open(std::string_view method, const Url& url, const Headers& headers,
                    std::string_view body, const FetchOptions& options);

 private:
  std::shared_ptr<WirePool> pool_;
};

}  // namespace autogate::mcp::http
