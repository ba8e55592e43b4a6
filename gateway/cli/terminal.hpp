#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/diff.hpp"

// Talking to a person. Nothing here makes text safe: pass an agent's through policy/text.hpp first.
namespace autogate::cli {

enum class Style { plain, bold, dim, red, green, yellow, cyan };

/// `text` in `style` if stdout is a terminal and `NO_COLOR` is not set, else as it is.
[[nodiscard]] std::string styled(Style style, std::string_view text);

/// Green for an added line, red for a removed one.
[[nodiscard]] Style style_of(policy::DiffLine::Type type, Style unchanged = Style::plain);

/// The columns of the terminal on stdout. Empty if it is none.
[[nodiscard]] std::optional<std::size_t> terminal_width();

/// The columns that `text` takes, not counting its styles.
[[nodiscard]] std::size_t display_width(std::string_view text);

/// `line`, which has no styles, in pieces of at most `width` columns. There is at least one.
[[nodiscard]] std::vector<std::string_view> wrapped(std::string_view line, std::size_t width);

/// `line`, which has no styles, cut to `width` columns with an ellipsis if it is longer.
[[nodiscard]] std::string shortened(std::string_view line, std::size_t width);

/// Lines of aligned columns under a bold heading, which is left out if it is empty.
[[nodiscard]] std::string table(const std::vector<std::string>& heading,
                                std::vector<std::vector<std::string>> rows);

/// `45 s`, `3 min`, `2 h` or `5 d`.
[[nodiscard]] std::string rough_duration(std::chrono::system_clock::duration duration);

/// `12.5%`. `whole` is above 0.
[[nodiscard]] std::string percentage(std::int64_t part, std::int64_t whole);

/// Whether a person can answer: stdin is a terminal, not a pipe or a file.
[[nodiscard]] bool stdin_is_terminal();

/// Whether a whole line, or the end of input, can be read at once.
[[nodiscard]] bool answer_is_ready();

/// Forgets what has been typed but not read, so that it cannot answer a question not yet seen.
void discard_typed_input();

/// One line from the terminal, trimmed and in lower case. Empty at the end of input, and always
/// unless stdin is a terminal.
[[nodiscard]] std::optional<std::string> read_answer();

/// Prints `question` and ` [y/N] `. True only if a person at a terminal types `y` or `yes`.
[[nodiscard]] bool confirm(std::string_view question);

}  // namespace autogate::cli
