#pragma once

#include <string>
#include <string_view>

#include "mcp/http/url.hpp"
#include "mcp/result.hpp"

namespace autogate::store::redis {

struct Address {
  mcp::http::Url server;  ///< For its host, its port and whether it uses TLS.
  std::string user;
  std::string password;
  std::string database = "0";

  /// Reads `redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]`. A failure does not quote `url`.
  [[nodiscard]] static mcp::Result<Address> parse(std::string_view url);
};

}  // namespace autogate::store::redis
