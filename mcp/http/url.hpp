#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mcp/result.hpp"

namespace autogate::mcp::http {

/// An `http` or `https` URL, taken apart for sending.
struct Url {
  std::string origin;       ///< Scheme, host and any unusual port, in lower case.
  std::string host;         ///< An IPv6 address has no brackets here.
  unsigned short port = 0;  ///< Never left out.
  std::string target;       ///< Path and query.
  std::string credentials;  ///< `user:password`, decoded; or empty.

  /// Escapes what a browser would. A failure does not quote `text`, which may hold a secret.
  [[nodiscard]] static Result<Url> parse(std::string_view text);
  /// Credentials carry over within the origin.
  [[nodiscard]] Result<Url> resolve(std::string_view reference) const;

  [[nodiscard]] bool uses_tls() const { return origin.starts_with("https:"); }
  [[nodiscard]] bool is_loopback() const;
  /// The value of the Host header.
  [[nodiscard]] std::string_view authority() const;
  /// The host and the port, even a usual one.
  [[nodiscard]] std::string host_and_port() const;
  [[nodiscard]] std::string path() const { return target.substr(0, target.find('?')); }
  /// Without credentials.
  [[nodiscard]] std::string text() const { return origin + target; }
};

/// The proxy that `HTTPS_PROXY` or `HTTP_PROXY`, and `NO_PROXY`, choose for `url`, in either letter
/// case. Loopback is always reached directly.
[[nodiscard]] Result<std::optional<Url>> proxy_for(const Url& url);

/// Whether a `NO_PROXY` list names `url`: by `*`, domain, address or IPv4 network, and any port.
[[nodiscard]] bool bypasses_proxy(const Url& url, std::string_view no_proxy);

}  // namespace autogate::mcp::http
