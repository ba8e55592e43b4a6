#include <algorithm>
#include <cmath>

#include <toml++/toml.h>

#include "gateway/clients/edit/syntax.hpp"
#include "policy/text.hpp"

namespace autogate::clients::edit {
namespace {

/// Turns what toml++ reads into the tree that JSON is read into.
class TomlReader {
 public:
  explicit TomlReader(std::string_view text) : text_(text) {
    const std::size_t first = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
    for (std::size_t at = first; at < text.size(); ++at) {
      if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80) characters_.push_back(at);
      if (text[at] == '\n') lines_.push_back(characters_.size());
    }
  }

  [[nodiscard]] Node document() const {
    try {
      return node_of(toml::parse(text_));
    } catch (const toml::parse_error& error) {
      throw config::jsonc::SyntaxError(offset_of(error.source().begin),
                                       std::string(error.description()));
    }
  }

 private:
  /// toml++ counts lines and characters, from 1.
  [[nodiscard]] std::size_t offset_of(toml::source_position position) const {
    if (!position || position.line > lines_.size()) return text_.size();
    const std::size_t character = lines_[position.line - 1] + position.column - 1;
    return character < characters_.size() ? characters_[character] : text_.size();
  }

  [[nodiscard]] Node node_of(const toml::node& source) const {
    const std::size_t begin = offset_of(source.source().begin);
    Node node{.start = begin, .begin = begin, .end = offset_of(source.source().end)};
    if (const toml::table* table = source.as_table()) {
      add_members(node, *table);
    } else if (const toml::array* array = source.as_array()) {
      node.type = Node::Type::array;
      for (const toml::node& element : *array) node.children.push_back(node_of(element));
      if (std::ranges::any_of(node.children, is_section)) node.end = node.begin;
    } else {
      set_scalar(node, source);
    }
    return node;
  }

  void add_members(Node& node, const toml::table& table) const {
    node.type = Node::Type::object;
    if (!table.is_inline()) node.end = node.begin;
    for (const auto& [key, value] : table) {
      Node& child = node.children.emplace_back(node_of(value));
      child.key = key.str();
      if (!is_section(child)) child.start = offset_of(key.source().begin);
    }
    std::ranges::sort(node.children, {}, &Node::start);
  }

  void set_scalar(Node& node, const toml::node& source) const {
    if (const auto flag = source.value_exact<bool>()) {
      node.type = Node::Type::boolean;
      node.text = *flag ? "true" : "false";
    } else if (const auto number = source.value<double>(); number && std::isfinite(*number)) {
      node.type = Node::Type::number;
      node.text = policy::print_json(*number);
    } else {
      // What JSON lacks, such as a date, is never changed, and stands as its text.
      node.type = Node::Type::string;
      node.text = source.value_or(text_.substr(node.begin, node.end - node.begin));
    }
  }

  std::string_view text_;
  std::vector<std::size_t> characters_;  ///< The offset of each.
  std::vector<std::size_t> lines_{0};    ///< The first character of each.
};

}  // namespace

Node parse_toml(std::string_view text) { return TomlReader(text).document(); }

}  // namespace autogate::clients::edit
