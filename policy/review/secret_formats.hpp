#pragma once

#include <optional>

#include "policy/review/secrets.hpp"

// Secrets that their own shape gives away.
namespace autogate::policy::secrets {

inline constexpr std::size_t shortest_token = 15;

[[nodiscard]] std::vector<std::string_view> token_prefixes();

/// The key or token of a known issuer that `text` starts with.
[[nodiscard]] std::optional<Secret> token_at(std::string_view text);

/// The password or token in `rest`, which follows a URL's `://`. It may hold `&` and the like.
[[nodiscard]] std::optional<Secret> secret_of_url(std::string_view rest);

/// If `rest`, which follows `-----BEGIN`, goes on as a private key, adds its material to `found`.
void add_private_key(std::string_view rest, std::vector<Secret>& found);

}  // namespace autogate::policy::secrets
