#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace autogate::clients {

/// Splits at blanks outside quotes, and expands nothing.
[[nodiscard]] std::vector<std::string> split_words(std::string_view line);

/// A line that a shell reads as `words`.
[[nodiscard]] std::string shell_line(const std::vector<std::string>& words);

[[nodiscard]] bool is_autogate(std::string_view program);

/// Whether it is an absolute path with nothing there.
[[nodiscard]] bool is_gone(const std::string& path);

}  // namespace autogate::clients
