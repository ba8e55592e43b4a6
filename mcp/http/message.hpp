#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace autogate::mcp::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// Whether they are equal but for letter case.
[[nodiscard]] bool same_name(std::string_view a, std::string_view b);
/// Whether `text` may be a header's name or a method.
[[nodiscard]] bool is_token(std::string_view text);

/// The first value of the header `name`, in any letter case.
[[nodiscard]] std::optional<std::string_view> find_header(const Headers& headers,
                                                          std::string_view name);

struct Request {
  std::string method = "GET";
  std::string target;  ///< A whole URL when sent; path and query when received.
  Headers headers;
  std::string body;
};

struct Response {
  unsigned status = 200;
  Headers headers;
  std::string body;
};

}  // namespace autogate::mcp::http
