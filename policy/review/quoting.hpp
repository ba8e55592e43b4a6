#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace autogate::policy {

[[nodiscard]] std::size_t count_characters(std::string_view text);
[[nodiscard]] std::string_view first_characters(std::string_view text, std::size_t count);

/// What stands where `count` of `what` were left out.
[[nodiscard]] std::string cut_marker(std::size_t count, std::string_view what = "chars");

/// What becomes of control characters other than tabs and line ends, and of line separators.
enum class Controls {
  blanked,
  spelt_out,  ///< For a command, where a space would change the meaning.
};

struct Quoted {
  std::size_t characters = 0;  ///< How many were added.
  bool is_cut = false;
};

/// Appends `text` as a JSON string on one line, in which nothing is invisible. Past `limit`
/// characters, as encoded, it is cut and marked.
Quoted append_quoted(std::string& out, std::string_view text, std::size_t limit = SIZE_MAX,
                     Controls controls = Controls::blanked);

}  // namespace autogate::policy
