#pragma once

#include <variant>

#include "mcp/http/client.hpp"
#include "mcp/oauth/party.hpp"
#include "mcp/process.hpp"
#include "mcp/service.hpp"

namespace autogate::mcp {

struct Remote {
  enum class Transport { detect, streamable, sse };

  std::string url;
  Transport transport = Transport::detect;
  http::Headers headers;
  std::string ca_file;
  OAuthClient oauth;
};

struct UpstreamOptions {
  std::string name;  ///< For messages.
  std::variant<Launch, Remote> target;
  std::optional<Era> era;  ///< Empty: try the client's era, then the other.
  /// Serves several clients, so a question or log message that names no call is relayed only while
  /// a single call is under way.
  bool shared = false;
  /// Those clients are all one person's, so a call that waits for an answer does not count.
  bool of_one_principal = false;
  std::chrono::milliseconds start_timeout{30'000};
  Limits limits;
};

/// One server of either era, on any transport. It connects on first use, and again with back-off
/// after a loss; having connected again, it tells `standing` that every list has changed. It logs
/// each loss and failure. Once used, it must be closed.
[[nodiscard]] std::shared_ptr<Service> make_upstream(const Executor& executor,
                                                     std::shared_ptr<http::Client> http,
                                                     UpstreamOptions options, ClientProfile client,
                                                     std::shared_ptr<Caller> standing);

}  // namespace autogate::mcp
