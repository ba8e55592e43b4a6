#pragma once

#include <memory>
#include <string>

#include "mcp/async.hpp"
#include "mcp/http/message.hpp"
#include "mcp/result.hpp"

namespace autogate::mcp::http {

struct FetchOptions {
  Deadline deadline = never;
  std::stop_token stop;
  std::string ca_file;  ///< Trusted in place of the system's authorities.
  std::size_t body_limit = std::size_t{8} << 20U;
};

/// HTTP/1.1 with kept connections, verified TLS and the usual proxy variables, for one executor.
/// Making one costs nothing until it is used.
class Client {
 public:
  explicit Client(Executor executor);
  ~Client();

  /// Follows no redirect.
  Task<Result<Response>> fetch(Request request, FetchOptions options);

 private:
  class Pool;
  std::shared_ptr<Pool> pool_;
};

}  // namespace autogate::mcp::http
