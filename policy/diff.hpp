#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace autogate::policy {

struct DiffLine {
  /// A `gap` stands for unchanged lines that are left out, and has no text.
  enum class Type { kept, removed, added, gap };

  Type type = Type::kept;
  std::string text;  ///< Without its line feed, and otherwise as given: not yet safe to show.

  bool operator==(const DiffLine&) const = default;
};

/// Each line keeps its line feed, so that a missing last one is a difference.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);

/// What becomes of each line, in order. Time is linear in the texts: where over 1,000 lines differ,
/// all that lies between the first and the last change is given as removed and added.
[[nodiscard]] std::vector<DiffLine::Type> diff_steps(std::span<const std::string_view> before,
                                                     std::span<const std::string_view> after);

/// The changed lines, with up to `context` unchanged ones around them. Empty if nothing differs.
[[nodiscard]] std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after,
                                               std::size_t context = 3);

/// `"- "`, `"+ "`, `"  "` or `"  ..."`: what goes before a line's text.
[[nodiscard]] std::string_view marker_of(DiffLine::Type type);

}  // namespace autogate::policy
