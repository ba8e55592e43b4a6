#include "config/jsonc.hpp"

#include <algorithm>

#include <boost/json/parse.hpp>

namespace autogate::config::jsonc {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr int depth_limit = 128;

/// Walks the structure, and leaves each scalar to Boost.JSON, which reports no positions itself.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Node document() {
    if (text_.substr(0, 4).find('\0') != std::string_view::npos) fail("save this file as UTF-8");
    take(byte_order_mark);
    skip_blanks();
    if (rest().empty()) return {};
    Node root = value(0);
    skip_blanks();
    if (!rest().empty()) unexpected("the end of the file");
    return root;
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[noreturn]] void fail(const std::string& problem) const { throw SyntaxError(at_, problem); }

  [[noreturn]] void unexpected(const std::string& wanted) const {
    if (rest().empty()) fail("the file ends where " + wanted + " should follow");
    const bool is_ascii = static_cast<unsigned char>(rest().front()) < 0x80;
    fail("expected " + wanted + (is_ascii ? "" : ", not a typographic quote or special space"));
  }

  bool take(std::string_view token) {
    const bool found = rest().starts_with(token);
    if (found) at_ += token.size();
    return found;
  }

  void skip_to(std::size_t offset) { at_ = std::min(offset, text_.size()); }

  void skip_blanks() {
    for (;;) {
      skip_to(text_.find_first_not_of(" \t\r\n", at_));
      if (take("//")) {
        skip_to(text_.find_first_of("\r\n", at_));
      } else if (rest().starts_with("/*")) {
        const std::size_t close = text_.find("*/", at_ + 2);
        if (close == std::string_view::npos) fail("this comment is never closed");
        at_ = close + 2;
      } else {
        return;
      }
    }
  }

  Node value(int depth) {
    if (depth > depth_limit) fail("nested deeper than " + std::to_string(depth_limit) + " levels");
    Node node{.start = at_, .begin = at_};
    if (take("{")) {
      node.type = Node::Type::object;
      while (has_next(node, "}")) node.children.push_back(member(depth + 1));
    } else if (take("[")) {
      node.type = Node::Type::array;
      while (has_next(node, "]")) node.children.push_back(value(depth + 1));
    } else if (rest().starts_with('"')) {
      node.type = Node::Type::string;
      node.text = string();
    } else {
      word(node);
    }
    node.end = at_;
    return node;
  }

  bool has_next(const Node& container, const std::string& close) {
    skip_blanks();
    if (!container.children.empty() && !rest().starts_with(close)) {
      if (!take(",")) unexpected("a comma or " + close);
      skip_blanks();
    }
    return !take(close);
  }

  Node member(int depth) {
    const std::size_t start = at_;
    if (!rest().starts_with('"')) unexpected("a key in double quotes");
    std::string key = string();
    skip_blanks();
    if (!take(":")) unexpected("a colon");
    skip_blanks();
    Node node = value(depth);
    node.key = std::move(key);
    node.start = start;
    return node;
  }

  std::string string() {
    std::size_t close = at_ + 1;
    while ((close = text_.find_first_of("\"\\\r\n", close)) < text_.size() &&
           text_[close] == '\\') {
      close += 2;
    }
    if (close >= text_.size() || text_[close] != '"') fail("this string is not closed on its line");
    boost::json::error_code error;
    const boost::json::value decoded =
        boost::json::parse(text_.substr(at_, close + 1 - at_), error);
    if (error) fail(R"(this string is not valid: use UTF-8, \\ for a backslash and \t for a tab)");
    at_ = close + 1;
    return std::string(decoded.get_string());
  }

  void word(Node& node) {
    node.text = rest().substr(0, rest().find_first_of(",:[]{}/\" \t\r\n"));
    boost::json::error_code error;
    const boost::json::value scalar = boost::json::parse(node.text, error);
    if (error) unexpected("a value, such as a string in double quotes");
    if (scalar.is_bool()) node.type = Node::Type::boolean;
    if (scalar.is_number()) node.type = Node::Type::number;
    at_ += node.text.size();
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

const Node* Node::find(std::string_view name) const {
  if (type != Type::object) return nullptr;
  const auto found = std::ranges::find(children.rbegin(), children.rend(), name, &Node::key);
  return found == children.rend() ? nullptr : &*found;
}

boost::json::value Node::to_value() const {
  if (type == Type::array) {
    boost::json::array elements;
    for (const Node& child : children) elements.push_back(child.to_value());
    return elements;
  }
  if (type == Type::object) {
    boost::json::object members;
    for (const Node& child : children) members[child.key] = child.to_value();
    return members;
  }
  if (type == Type::null) return nullptr;
  return type == Type::string ? boost::json::value(text) : boost::json::parse(text);
}

Node parse(std::string_view text) { return Parser(text).document(); }

std::string position_of(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  std::size_t column = 1;
  for (std::size_t at = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
       at < std::min(offset, text.size()); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n"))) {
      ++line;
      column = 1;
    } else if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80) {
      ++column;
    }
  }
  return std::to_string(line) + ":" + std::to_string(column);
}

}  // namespace autogate::config::jsonc
