#include "mcp/http/inbound/origin_check.hpp"

#include <algorithm>

#include <boost/asio/ip/address.hpp>

namespace autogate::mcp::http::inbound {
namespace {

struct Authority {
  explicit Authority(std::string_view text) : host(text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos || text.ends_with(']')) return;
    host = text.substr(0, colon);
    port = text.substr(colon + 1);
  }

  [[nodiscard]] bool is_loopback() const {
    return host == "127.0.0.1" || host == "[::1]" || same_name(host, "localhost");
  }

  /// Only a name can be rebound.
  [[nodiscard]] bool is_address() const {
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    boost::system::error_code is_name;
    boost::asio::ip::make_address(bracketed ? host.substr(1, host.size() - 2) : host, is_name);
    return !is_name;
  }

  std::string_view host;
  std::string_view port;
};

bool is_allowed_host(std::string_view text, const ServerOptions& options) {
  const Authority authority(text);
  const auto names_it = [&](std::string_view allowed) {
    return allowed == "*" || same_name(allowed, authority.host) || same_name(allowed, text);
  };
  return authority.is_loopback() || std::ranges::any_of(options.allowed_hosts, names_it) ||
         same_name(options.host, authority.host) || authority.is_address();
}

/// The scheme is not compared, since a proxy in front may have ended TLS.
bool is_own_origin(std::string_view origin, std::string_view host) {
  if (!origin.starts_with("http://") && !origin.starts_with("https://")) return false;
  origin.remove_prefix(origin.find('/') + 2);
  const Authority page(origin);
  const Authority own(host);
  return page.port == own.port &&
         (same_name(page.host, own.host) || (page.is_loopback() && own.is_loopback()));
}

}  // namespace

bool is_listed_origin(std::string_view origin, const ServerOptions& options) {
  return std::ranges::any_of(options.allowed_origins, [origin](std::string_view listed) {
    if (listed.ends_with('/')) listed.remove_suffix(1);
    return same_name(listed, origin);
  });
}

std::optional<std::string> forbidden(const Headers& headers, const ServerOptions& options) {
  // Browsers always send Host, so its absence is no danger.
  const std::string_view own = find_header(headers, "Host").value_or("localhost");
  for (const auto& [name, value] : headers) {
    if (same_name(name, "Host") && !is_allowed_host(value, options)) {
      return "the Host " + value + " is not among the allowed hosts";
    }
    if (same_name(name, "Origin") && !is_own_origin(value, own) &&
        !is_listed_origin(value, options)) {
      return "the Origin " + value + " is not among the allowed origins";
    }
  }
  return std::nullopt;
}

}  // namespace autogate::mcp::http::inbound
