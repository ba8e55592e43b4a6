#include "gateway/clients/edit/layout.hpp"

#include <algorithm>

#include "policy/call.hpp"
#include "policy/text.hpp"

namespace autogate::clients::edit {

Layout::Layout(std::string_view text, Syntax syntax, const Node& root)
    : text_(text), is_toml_(syntax == Syntax::toml) {
  if (const std::size_t first = line_end(0); first < text.size()) {
    newline_ = text.substr(first, next_line(0) - first);
  }
  if (!root.children.empty()) {
    indent_step_ = indent_before(root.children.front().start).value_or(indent_step_);
  }
}

std::size_t Layout::line_start(std::size_t at) const {
  const std::size_t last_break = text_.substr(0, at).find_last_of("\r\n");
  if (last_break != std::string_view::npos) return last_break + 1;
  return text_.starts_with(byte_order_mark) ? std::min(at, byte_order_mark.size()) : 0;
}

std::size_t Layout::line_end(std::size_t at) const {
  return std::min(text_.find_first_of("\r\n", at), text_.size());
}

std::size_t Layout::next_line(std::size_t at) const {
  const std::size_t end = line_end(at);
  return std::min(end + (text_.substr(end).starts_with("\r\n") ? 2 : 1), text_.size());
}

std::size_t Layout::after_spaces(std::size_t at) const {
  return std::min(text_.find_first_not_of(" \t", at), text_.size());
}

std::optional<std::string> Layout::indent_before(std::size_t at) const {
  const std::size_t start = text_.substr(0, at).find_last_not_of(" \t") + 1;
  const std::string_view before = text_.substr(0, start);
  const bool opens_line = before.empty() || before == byte_order_mark || before.ends_with('\n') ||
                          before.ends_with('\r');
  if (!opens_line) return std::nullopt;
  return std::string(text_.substr(start, at - start));
}

std::string Layout::print_key(std::string_view key) const {
  const bool bare = is_toml_ && !key.empty() && policy::rule_spelling(key) == key;
  return (bare ? std::string(key) : policy::print_json(json::string(key))) +
         (is_toml_ ? " = " : ": ");
}

std::string Layout::print(const json::value& value,
                          const std::optional<std::string>& indent) const {
  const bool is_list = std::ranges::none_of(elements_of(value), &json::value::is_structured);
  const bool spreads = indent && !is_toml_ && (value.is_object() || !is_list);
  const auto inner = spreads ? std::optional(*indent + indent_step_) : std::nullopt;

  std::vector<std::string> items;
  for (const json::value& element : elements_of(value)) items.push_back(print(element, inner));
  for (const auto& [key, item] : members_of(value)) {
    items.push_back(print_key(key) + print(item, inner));
  }
  if (items.empty()) return policy::print_json(value);

  const std::string padding = value.is_object() ? " " : "";
  const std::string opening = spreads ? newline_ + *inner : padding;
  const std::string closing = spreads ? newline_ + *indent : padding;
  const std::string inside =
      opening + policy::join(items, spreads ? "," + opening : ", ") + closing;
  return value.is_object() ? "{" + inside + "}" : "[" + inside + "]";
}

}  // namespace autogate::clients::edit
