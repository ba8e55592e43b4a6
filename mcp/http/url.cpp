#include "mcp/http/url.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/url/grammar/ci_string.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <boost/url/url.hpp>

namespace autogate::mcp::http {
namespace {

std::string escape_stray_characters(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte > ' ' && byte < 0x7f &&
        std::string_view("\"<>[\\]^`{|}").find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      escaped += {'%', "0123456789ABCDEF"[byte >> 4U], "0123456789ABCDEF"[byte & 15U]};
    }
  }
  return escaped;
}

std::string in_lower_case(std::string text) {
  for (char& letter : text) letter = boost::urls::grammar::to_lower(letter);
  return text;
}

/// Takes the part before the last `@` from `authority`.
std::string take_credentials(std::string_view& authority) {
  const std::size_t at = authority.rfind('@');
  if (at == std::string_view::npos) return {};
  const std::string_view written = authority.substr(0, at);
  authority.remove_prefix(at + 1);
  const auto encoded = boost::urls::make_pct_string_view(written);
  const std::string credentials = encoded ? encoded->decode() : std::string(written);
  return written.find(':') == std::string_view::npos ? credentials + ":" : credentials;
}

/// Takes the port from `authority`; 0 if it is no port.
unsigned short take_port(std::string_view& authority, unsigned short usual) {
  const std::size_t colon = authority.rfind(':');
  if (colon == std::string_view::npos || authority.ends_with(']')) return usual;
  const std::string_view digits = authority.substr(colon + 1);
  authority = authority.substr(0, colon);
  if (digits.empty()) return usual;
  unsigned short port = 0;
  const char* const last = digits.data() + digits.size();
  return std::from_chars(digits.data(), last, port).ptr == last ? port : 0;
}

/// Empty unless `written` is a name or an address.
std::string host_in(std::string_view written) {
  if (written.starts_with('[') && written.ends_with(']')) {
    written = written.substr(1, written.size() - 2);
    return boost::urls::parse_ipv6_address(written) ? in_lower_case(std::string(written)) : "";
  }
  const bool is_name = std::ranges::all_of(written, boost::urls::unreserved_chars);
  return is_name ? in_lower_case(std::string(written)) : "";
}

std::string first_set_variable(const char* name, const char* other_name) {
  for (const char* candidate : {name, other_name}) {
    const char* value = std::getenv(candidate);
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

bool network_holds(const std::string& network_text, const std::string& host) {
  boost::system::error_code no_network;
  boost::system::error_code no_address;
  const auto network = boost::asio::ip::make_network_v4(network_text, no_network);
  const auto address = boost::asio::ip::make_address_v4(host, no_address);
  return !no_network && !no_address &&
         boost::asio::ip::network_v4(address, network.prefix_length()).canonical() ==
             network.canonical();
}

bool entry_names(std::string entry, const Url& url) {
  if (entry == "*" || network_holds(entry, url.host)) return true;
  entry.erase(0, entry.find_first_not_of("*."));
  const auto names = [&entry](const std::string& name) {
    return name == entry || name.ends_with("." + entry);
  };
  return !entry.empty() && (names(url.host) || names(url.host_and_port()));
}

}  // namespace

// Boost 1.81 cannot be left the authority: it reads the host of `http://10.0.0.1.example` as
// 10.0.0.1, and port 99999 as 34463.
Result<Url> Url::parse(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  const std::string scheme = in_lower_case(std::string(text.substr(0, scheme_end)));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https")) {
    return Failure{"the URL does not start with http:// or https://"};
  }
  text = text.substr(0, text.find('#')).substr(scheme_end + 3);
  std::string_view authority = text.substr(0, text.find_first_of("/?\\"));
  const unsigned short usual_port = scheme == "https" ? 443 : 80;

  Url url{.target = escape_stray_characters(text.substr(authority.size()))};
  if (!url.target.starts_with('/')) url.target.insert(0, 1, '/');
  url.credentials = take_credentials(authority);
  url.port = take_port(authority, usual_port);
  url.host = host_in(authority);
  if (url.host.empty()) return Failure{"the URL has no valid host"};
  if (url.port == 0) return Failure{"the URL's port is no number from 1 to 65535"};
  url.origin = scheme + "://" + in_lower_case(std::string(authority));
  if (url.port != usual_port) url.origin += ":" + std::to_string(url.port);
  return url;
}

Result<Url> Url::resolve(std::string_view reference) const {
  std::string absolute(reference);
  const std::size_t delimiter = reference.find_first_of(":/?#");
  if (reference.starts_with("//")) {
    absolute.insert(0, uses_tls() ? "https:" : "http:");
  } else if (delimiter == std::string_view::npos || reference[delimiter] != ':') {
    const std::string base_text = "http://host" + target;
    const std::string escaped = escape_stray_characters(reference);
    const auto base = boost::urls::parse_uri(base_text);
    const auto relative = boost::urls::parse_relative_ref(escaped);
    boost::urls::url joined;
    if (!base || !relative || !boost::urls::resolve(*base, *relative, joined)) {
      return Failure{"the URL is malformed"};
    }
    absolute = origin + std::string(joined.encoded_target());
  }
  Result<Url> url = parse(absolute);
  if (url && url->origin == origin && url->credentials.empty()) url->credentials = credentials;
  return url;
}

bool Url::is_loopback() const {
  boost::system::error_code is_name;
  const auto address = boost::asio::ip::make_address(host, is_name);
  return is_name ? host == "localhost" || host.ends_with(".localhost") : address.is_loopback();
}

std::string_view Url::authority() const {
  return std::string_view(origin).substr(origin.find("://") + 3);
}

std::string Url::host_and_port() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

bool bypasses_proxy(const Url& url, std::string_view no_proxy) {
  while (!no_proxy.empty()) {
    const std::string entry(no_proxy.substr(0, no_proxy.find_first_of(", ")));
    if (entry_names(in_lower_case(entry), url)) return true;
    no_proxy.remove_prefix(std::min(no_proxy.size(), entry.size() + 1));
  }
  return false;
}

Result<std::optional<Url>> proxy_for(const Url& url) {
  const std::string setting = url.uses_tls() ? first_set_variable("https_proxy", "HTTPS_PROXY")
                                             : first_set_variable("http_proxy", "HTTP_PROXY");
  if (setting.empty() || url.is_loopback() ||
      bypasses_proxy(url, first_set_variable("no_proxy", "NO_PROXY"))) {
    return std::optional<Url>();
  }
  Result<Url> proxy =
      Url::parse(setting.find("://") == std::string::npos ? "http://" + setting : setting);
  if (!proxy || proxy->uses_tls()) {
    return Failure{std::string(url.uses_tls() ? "HTTPS_PROXY" : "HTTP_PROXY") +
                   " must be an http:// URL"};
  }
  return std::optional<Url>(std::move(*proxy));
}

}  // namespace autogate::mcp::http
