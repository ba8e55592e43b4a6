#include "config/reading/variables.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace autogate::config::reading {
namespace {

constexpr int nested_defaults_limit = 8;

std::string leading_name(std::string_view text) {
  if (text.empty() || std::isdigit(static_cast<unsigned char>(text.front())) != 0) return "";
  const auto in_name = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

/// The offset of the brace that closes the one that `text` starts with.
std::size_t closing_brace(std::string_view text) {
  int open = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '{' && ++open > nested_defaults_limit) break;
    if (text[at] == '}' && --open == 0) return at;
  }
  return std::string_view::npos;
}

/// Appends what follows a `$`, and returns how many bytes of it that took; 0 if it is no variable.
std::size_t append_variable(std::string_view text, std::string& out) {
  const bool braced = text.starts_with('{');
  const std::string name = leading_name(text.substr(braced ? 1 : 0));
  if (name.empty()) return 0;
  const char* value = std::getenv(name.c_str());
  if (!braced) {
    if (value == nullptr) return 0;
    out += value;
    return name.size();
  }

  const std::size_t close = closing_brace(text);
  if (close == std::string_view::npos) return 0;
  const std::string_view tail = text.substr(name.size() + 1, close - name.size() - 1);
  if (tail.starts_with(":-")) {
    out += value != nullptr && *value != '\0' ? value : expand_variables(tail.substr(2));
  } else if (!tail.empty()) {
    return 0;
  } else if (value == nullptr) {
    throw UnsetVariable("the environment variable " + name + " is not set");
  } else {
    out += value;
  }
  return close + 1;
}

}  // namespace

std::string expand_variables(std::string_view text) {
  std::string out;
  for (std::size_t sign = 0; (sign = text.find('$')) != std::string_view::npos;) {
    out += text.substr(0, sign);
    text.remove_prefix(sign + 1);
    const std::size_t taken = append_variable(text, out);
    if (taken == 0) out += '$';
    text.remove_prefix(taken);
  }
  return out.append(text);
}

}  // namespace autogate::config::reading
