#include "mcp/http/url.hpp"

#include <cstdlib>

#include <boost/asio/ip/address.hpp>
#include <boost/asio/ip/network_v4.hpp>
#include <boost/url/grammar/ci_string.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

namespace autogate::mcp::http {
namespace {

std::string escape_stray_characters(std::string_view text) {
  const std::size_t scheme_end = text.find("://");
  const std::size_t path_start =
      scheme_end == std::string_view::npos ? 0 : text.find_first_of("/?", scheme_end + 3);
  std::string escaped(text.substr(0, path_start));
  for (const char character : text.substr(escaped.size())) {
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

Result<Url> Url::parse(std::string_view text) {
  const std::string escaped = escape_stray_characters(text);
  const auto parsed = boost::urls::parse_uri(escaped);
  if (!parsed) return Failure{"the URL is malformed"};
  const bool tls = parsed->scheme_id() == boost::urls::scheme::https;
  if (!tls && parsed->scheme_id() != boost::urls::scheme::http) {
    return Failure{"the URL does not start with http:// or https://"};
  }
  if (parsed->encoded_host().empty()) return Failure{"the URL has no host"};
  const unsigned short usual_port = tls ? 443 : 80;

  Url url{.host = in_lower_case(parsed->host_address()),
          .port = parsed->port().empty() ? usual_port : parsed->port_number(),
          .target = std::string(parsed->encoded_target())};
  if (url.port == 0) return Failure{"the URL's port is out of range"};
  url.origin = (tls ? "https://" : "http://") + in_lower_case(std::string(parsed->encoded_host()));
  if (url.port != usual_port) url.origin += ":" + std::to_string(url.port);
  if (!url.target.starts_with('/')) url.target.insert(0, 1, '/');
  if (parsed->has_userinfo()) url.credentials = parsed->user() + ":" + parsed->password();
  return url;
}

Result<Url> Url::resolve(std::string_view reference) const {
  const std::string base_text = text();
  const std::string escaped = escape_stray_characters(reference);
  const auto base = boost::urls::parse_uri(base_text);
  const auto relative = boost::urls::parse_uri_reference(escaped);
  boost::urls::url joined;
  if (!base || !relative || !boost::urls::resolve(*base, *relative, joined)) {
    return Failure{"the URL is malformed"};
  }
  Result<Url> url = parse(joined.c_str());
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
