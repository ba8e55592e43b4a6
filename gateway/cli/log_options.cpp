#include "gateway/cli/log_options.hpp"

#include <charconv>

namespace autogate::cli {

store::Time since_option(const std::string& text) {
  const std::optional<store::Time> time = store::parse_since(text, store::time_now());
  if (time) return *time;
  throw std::runtime_error(
      "--since takes an age such as 30m, 12h or 7d, or a time in UTC such as 2026-03-09 or "
      "2026-03-09T17:00");
}

std::size_t count_option(const Invocation& invocation, const std::string& name, std::size_t usual) {
  const std::string text = invocation.value(name).value_or(std::to_string(usual));
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || *end != '\0')
    throw std::runtime_error(name + " takes a whole number");
  return count;
}

}  // namespace autogate::cli
