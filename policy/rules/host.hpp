#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace autogate::policy::rules {

/// `name` in lower case, without a final dot. Empty unless every client reads it the same way.
[[nodiscard]] std::optional<std::string> plain_host(std::string_view name);

/// The plain host of a URL, whose scheme may be left out.
[[nodiscard]] std::optional<std::string> host_of(std::string_view url);

/// Whether `url` is fetched over HTTP, unlike `javascript://example.com/%0Aalert(1)`.
[[nodiscard]] bool is_web_address(std::string_view url);

}  // namespace autogate::policy::rules
