#include "gateway/clients/install/remote.hpp"

#include <algorithm>

#include "policy/text.hpp"

namespace autogate::clients {
namespace {

constexpr std::string_view own_variable = "$AUTOGATE_";

/// Some services put the key in the query, or in a long part of the path.
bool may_hold_secret(std::string_view url) {
  constexpr std::size_t longest_word = 20;
  const std::vector<std::string_view> parts = policy::split(url, '/');
  const auto path = parts.begin() + std::min<std::ptrdiff_t>(2, std::ssize(parts));
  return url.find_first_of("${?@") != std::string_view::npos ||
         std::any_of(path, parts.end(),
                     [](std::string_view part) { return part.size() > longest_word; });
}

/// Returns a reference without braces, which clients leave to autogate.
std::string through_environment(const EntryForm& form, json::value& entry, const std::string& name,
                                std::string_view value) {
  std::string reference = std::string(own_variable) + name;
  make_path(entry, {std::string(form.environment_key), reference.substr(1)}) = value;
  return reference;
}

std::string transport_of(const EntryForm& form, const json::value& entry) {
  std::string type = text_at(entry, "type");
  if (member(entry, "httpUrl").is_string() || form.withholds_environment) return "http";
  if (type == "sse") return type;
  return policy::lower(type).ends_with("http") ? "http" : "";
}

std::vector<std::string> take_headers(const EntryForm& form, json::value& entry) {
  std::vector<std::string> headers;
  const json::value written = take_member(entry, form.headers_key);
  for (const auto& [name, value] : members_of(written)) {
    const std::string number = std::to_string(headers.size() + 1);
    headers.push_back(std::string(name) + ": " +
                      through_environment(form, entry, "HEADER_" + number, text_of(value)));
  }
  const json::value named = take_member(entry, "env_http_headers");
  for (const auto& [name, source] : members_of(named)) {
    headers.push_back(std::string(name) + ": ${" + text_of(source) + ":-}");
    forward_variable(entry, text_of(source));
  }
  if (const std::string token = text_of(take_member(entry, "bearer_token_env_var"));
      !token.empty()) {
    headers.push_back("Authorization: Bearer ${" + token + "}");
    forward_variable(entry, token);
  }
  return headers;
}

std::optional<std::string> between(std::string_view text, std::string_view start,
                                   std::string_view end) {
  if (!text.starts_with(start) || !text.ends_with(end)) return std::nullopt;
  return std::string(text.substr(start.size(), text.size() - start.size() - end.size()));
}

void put_back_header(const EntryForm& form, std::string_view header, json::value& entry) {
  const auto [name, value] = split_header(header);
  if (const auto token = between(value, "Bearer ${", "}"); token && form.withholds_environment) {
    make_path(entry, {"bearer_token_env_var"}) = *token;
  } else if (const auto source = between(value, "${", ":-}");
             source && form.withholds_environment) {
    make_path(entry, {"env_http_headers", name}) = *source;
  } else {
    const std::string written = from_environment(form, entry, value);
    make_path(entry, {std::string(form.headers_key), name}) = written;
  }
}

}  // namespace

std::string from_environment(const EntryForm& form, json::value& entry, const std::string& text) {
  const std::string key(form.environment_key);
  if (!text.starts_with(own_variable) || !member(entry, key).is_object()) return text;
  const json::value value = take_member(make_path(entry, {key}), text.substr(1));
  prune(entry, {key}, nullptr);
  return text_of(value);
}

std::pair<std::string, std::string> split_header(std::string_view header) {
  const std::string name(header.substr(0, header.find(':')));
  return {name, std::string(policy::trim(header.substr(std::min(name.size() + 1, header.size()))))};
}

void forward_variable(json::value& entry, std::string_view name) {
  json::value& names = make_path(entry, {"env_vars"});
  if (names.is_null()) names.emplace_array();
  if (std::ranges::count(names.as_array(), json::value(name)) == 0)
    names.as_array().emplace_back(name);
}

bool has_url(const json::value& entry) {
  return member(entry, "url").is_string() || member(entry, "httpUrl").is_string();
}

std::optional<std::string> remote_obstacle(const json::value& entry) {
  for (const std::string_view key :
       {"oauth", "auth", "authProviderType", "headersHelper", "http_headers_helper", "scopes",
        "oauth_resource", "bearer_token"}) {
    const json::value& value = member(entry, key);
    const bool is_off = value.is_null() || value == json::value(false) ||
                        value == json::value(json::object()) ||
                        member(value, "enabled") == json::value(false);
    if (!is_off) return "its \"" + std::string(key) + "\" is a sign-in that only the client can do";
  }
  const std::string type = policy::lower(text_at(entry, "type"));
  const bool is_http = type.empty() || type == "remote" || type == "sse" || type.ends_with("http");
  if (is_http && has_url(entry)) return std::nullopt;
  return "it is reached neither by a command nor over HTTP";
}

std::vector<std::string> take_remote(const EntryForm& form, json::value& entry) {
  const std::string transport = transport_of(form, entry);
  std::string url = text_of(take_member(entry, "url"));
  if (const json::value other = take_member(entry, "httpUrl"); other.is_string())
    url = text_of(other);
  take_member(entry, "oauth");
  if (member(entry, "type").is_string()) entry.as_object()["type"] = form.local_type;

  std::vector<std::string> options{
      "--url", may_hold_secret(url) ? through_environment(form, entry, "URL", url) : url};
  if (!transport.empty()) options.insert(options.end(), {"--transport", transport});
  for (const std::string& header : take_headers(form, entry)) {
    options.insert(options.end(), {"--header", header});
  }
  // The client itself used to connect, with the whole environment.
  for (const std::string_view name : {"HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"}) {
    if (form.withholds_environment && !variable(name).empty()) forward_variable(entry, name);
  }
  return options;
}

void put_back_remote(const EntryForm& form, const GateLine& line, json::value& entry) {
  const std::string transport = line.value("--transport");
  const bool has_type = member(entry, "type").is_string();
  const std::string url = from_environment(form, entry, line.value("--url"));
  json::object& members = entry.as_object();
  members[transport == "http" && !has_type ? form.http_url_key : "url"] = url;
  if (has_type) members["type"] = transport == "sse" ? "sse" : "http";
  if (!form.remote_type.empty()) members["type"] = form.remote_type;
  for (const std::string& header : line.values("--header")) put_back_header(form, header, entry);
  members.erase("env_vars");
}

}  // namespace autogate::clients
