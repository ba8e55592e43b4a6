#include "gateway/cli/options.hpp"

#include <charconv>
#include <stdexcept>

#include "gateway/store/reading/filter.hpp"

namespace autogate::cli {

config::Overrides tolerant_overrides(const Invocation& invocation) {
  config::Overrides overrides = invocation.overrides();
  overrides.tolerant = true;
  return overrides;
}

std::shared_ptr<const config::Settings> tolerant_settings(const Invocation& invocation) {
  return config::load(tolerant_overrides(invocation));
}

std::optional<std::size_t> whole_number(std::string_view text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::size_t count_option(const Invocation& invocation, const std::string& name, std::size_t usual) {
  const std::optional<std::string> text = invocation.value(name);
  if (!text) return usual;
  if (const std::optional<std::size_t> count = whole_number(*text)) return *count;
  throw std::runtime_error(name + " takes a whole number");
}

store::Time since_option(const std::string& text) {
  const std::optional<store::Time> time = store::parse_since(text, store::time_now());
  if (time) return *time;
  throw std::runtime_error(
      "--since takes an age such as 30m, 12h or 7d, or a time in UTC such as 2026-03-09 or "
      "2026-03-09T17:00");
}

}  // namespace autogate::cli
