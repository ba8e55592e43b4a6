#include "gateway/clients/install/words.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>
#include <utility>

#include "mcp/platform.hpp"
#include "policy/path.hpp"
#include "policy/text.hpp"

namespace autogate::clients {
namespace {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./:@+").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('"'"')" : std::string(1, letter);
  return quoted + "'";
}

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
  std::vector<std::string> words;
  std::optional<char> quote;
  bool in_word = false;
  for (const char letter : line) {
    const bool was_in_word = std::exchange(in_word, quote || (letter != ' ' && letter != '\t'));
    if (!in_word) continue;
    if (!was_in_word) words.emplace_back();
    if (letter == quote) {
      quote.reset();
    } else if (!quote && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return policy::join(quoted, " ");
}

bool is_autogate(std::string_view program) {
  static const std::string own = mcp::platform::own_executable();
  return policy::last_name(program) == "autogate" || program == own;
}

bool is_gone(const std::string& path) {
  std::error_code ignored;
  return path.starts_with('/') && !std::filesystem::exists(path, ignored);
}

}  // namespace autogate::clients
