#include "policy/rules/host.hpp"

#include <algorithm>

#include <boost/url/ipv4_address.hpp>
#include <boost/url/ipv6_address.hpp>

#include "policy/text.hpp"

namespace autogate::policy::rules {
namespace {

constexpr std::size_t longest_host = 253;

bool is_made_of(std::string_view letters, std::string_view text) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

}  // namespace

std::optional<std::string> plain_host(std::string_view name) {
  if (name.starts_with('[') && name.ends_with(']')) {
    const auto address = boost::urls::parse_ipv6_address(name.substr(1, name.size() - 2));
    if (!address || address->is_v4_mapped()) return std::nullopt;
    return "[" + address->to_string() + "]";
  }
  if (name.ends_with('.')) name.remove_suffix(1);
  if (name.size() > longest_host) return std::nullopt;
  std::string host = lower(name);
  if (!is_made_of("abcdefghijklmnopqrstuvwxyz0123456789-_.", host)) return std::nullopt;
  // Resolvers also take `2130706433` and `0x7f.1` for addresses.
  const std::string_view last_label = std::string_view(host).substr(host.rfind('.') + 1);
  const bool is_address = is_made_of("0123456789", last_label) || last_label.starts_with("0x");
  if (is_address && !boost::urls::parse_ipv4_address(host)) return std::nullopt;
  return host;
}

std::optional<std::string> host_of(std::string_view url) {
  url = trim(url);
  const std::size_t slash = std::min(url.find('/'), url.size());
  if (url.substr(0, slash).ends_with(':') && url.substr(slash).starts_with("//")) {
    url.remove_prefix(slash + 2);
  }
  std::string_view authority = url.substr(0, url.find_first_of("/?#"));
  // Browsers end the host at a backslash, and most libraries do not.
  if (authority.find('\\') != std::string_view::npos) return std::nullopt;
  authority.remove_prefix(authority.rfind('@') + 1);
  const std::size_t colon = authority.rfind(':');
  if (colon != std::string_view::npos && is_made_of("0123456789", authority.substr(colon + 1))) {
    authority = authority.substr(0, colon);
  }
  return plain_host(authority);
}

bool is_web_address(std::string_view url) {
  const std::string start = lower(url.substr(0, 8));
  return start.starts_with("http://") || start == "https://" ||
         url.find(':') == std::string_view::npos;
}

}  // namespace autogate::policy::rules
