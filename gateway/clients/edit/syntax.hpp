#pragma once

#include "config/jsonc.hpp"
#include "gateway/clients/edit/document.hpp"

namespace autogate::clients::edit {

using config::jsonc::Node;

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// `null` for JSON with no value in it. Throws Unreadable.
[[nodiscard]] Node parse(std::string_view text, Syntax syntax);

/// Throws config::jsonc::SyntaxError.
[[nodiscard]] Node parse_toml(std::string_view text);

/// A TOML table or array that is made by headers or dotted keys, and so has no brackets around it.
[[nodiscard]] inline bool is_section(const Node& node) { return node.begin == node.end; }

/// The end of the comment that starts at `at`, or `at` if none does.
[[nodiscard]] std::size_t skip_comment(std::string_view text, std::size_t at);

/// The first byte from `at` on that is neither blank nor in a comment.
[[nodiscard]] std::size_t next_token(std::string_view text, std::size_t at);

}  // namespace autogate::clients::edit
