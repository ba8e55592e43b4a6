#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mcp/oauth/credentials.hpp"
#include "mcp/upstream/context.hpp"

namespace autogate::mcp::upstream {

/// The way to a server over HTTP, with its headers and credentials. It outlasts sessions.
class RemoteServer {
 public:
  RemoteServer(std::shared_ptr<Context> context, http::Url url);

  [[nodiscard]] const http::Url& url() const { return url_; }
  [[nodiscard]] http::FetchOptions options(std::stop_token stop, Deadline deadline = never) const;

  /// Follows redirects that keep the method and the origin, and renews a token that is refused.
  /// A failure's message is a cause, for `Context::about`; 401 and 403 are failures.
  Task<http::Opened> open(std::string_view method, const http::Url& url, http::Headers headers,
                          std::string_view body, const http::FetchOptions& options);

 private:
  [[nodiscard]] std::optional<http::Url> redirect_of(const http::ResponseStream& response,
                                                     const http::Url& from) const;
  [[nodiscard]] http::SendFailure denial(unsigned status, const oauth::Challenge& challenge) const;

  std::shared_ptr<Context> context_;
  const Remote& remote_;
  http::Url url_;
  std::optional<oauth::Credentials> credentials_;  ///< Unless the settings give a fixed one.
};

[[nodiscard]] bool is_event_stream(const http::ResponseStream& response);

}  // namespace autogate::mcp::upstream
