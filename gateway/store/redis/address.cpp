#include "gateway/store/redis/address.hpp"

#include <algorithm>

#include <boost/url/pct_string_view.hpp>

namespace autogate::store::redis {
namespace {

/// Text that is no valid percent-encoding was pasted as it is.
std::string percent_decoded(std::string_view text) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  return encoded ? encoded->decode() : std::string(text);
}

}  // namespace

mcp::Result<Address> Address::parse(std::string_view url) {
  const mcp::Failure malformed{
      "store.redisUrl must look like redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], or "
      "rediss:// for TLS"};
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return malformed;
  const std::string_view scheme = url.substr(0, scheme_end);
  const bool uses_tls = scheme == "rediss" || scheme == "valkeys";
  if (!uses_tls && scheme != "redis" && scheme != "valkey") return malformed;
  url.remove_prefix(scheme_end + 3);

  // Generated passwords hold `/` and `@`, and few people escape them.
  Address address;
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    const std::string_view credentials = url.substr(0, at);
    const std::size_t colon = credentials.find(':');
    if (colon != std::string_view::npos)
      address.user = percent_decoded(credentials.substr(0, colon));
    address.password = percent_decoded(credentials.substr(colon + 1));
    url.remove_prefix(at + 1);
  }

  std::string authority(url.substr(0, url.find('/')));
  if (url.size() > authority.size() + 1) address.database = url.substr(authority.size() + 1);
  if (authority.ends_with(']') || authority.find(':') == std::string::npos) authority += ":6379";
  auto server = mcp::http::Url::parse((uses_tls ? "https://" : "http://") + authority);
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  if (!server || server->target != "/" || !std::ranges::all_of(address.database, is_digit)) {
    return malformed;
  }
  address.server = std::move(*server);
  return address;
}

}  // namespace autogate::store::redis
