#include "gateway/clients/edit/syntax.hpp"

#include <algorithm>

#include "mcp/json_text.hpp"

namespace autogate::clients::edit {
namespace {

using config::jsonc::position_of;
using config::jsonc::SyntaxError;

/// A client ignores or refuses a file with more than its own parser takes, so we must not mend it
/// unseen. `text` is valid as lenient JSON.
void check_strictness(std::string_view text, Syntax syntax) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      at += mcp::json_value_length(text.substr(at)) - 1;
    } else if (text[at] == '/') {
      if (syntax == Syntax::strict_json) throw SyntaxError(at, "this file may hold no comment");
      at = skip_comment(text, at) - 1;
    } else if (text[at] == ',') {
      const std::size_t next = next_token(text, at + 1);
      if (text[next] != '}' && text[next] != ']') continue;
      throw SyntaxError(at, std::string("remove this comma before the ") + text[next] + " at " +
                                position_of(text, next));
    }
  }
}

Node parse_json(std::string_view text, Syntax syntax) {
  Node root = config::jsonc::parse(text);
  if (syntax != Syntax::lenient_json) check_strictness(text, syntax);
  if (root.end > 0 && root.type != Node::Type::object) {
    throw SyntaxError(root.begin, "expected an object");
  }
  return root;
}

}  // namespace

std::size_t skip_comment(std::string_view text, std::size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("/*")) return std::min(text.find("*/", at + 2), text.size() - 2) + 2;
  const bool to_line_end = rest.starts_with("//") || rest.starts_with('#');
  return to_line_end ? std::min(text.find_first_of("\r\n", at), text.size()) : at;
}

std::size_t next_token(std::string_view text, std::size_t at) {
  for (;;) {
    const std::size_t start = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    at = skip_comment(text, start);
    if (at == start) return at;
  }
}

Node parse(std::string_view text, Syntax syntax) {
  try {
    return syntax == Syntax::toml ? parse_toml(text) : parse_json(text, syntax);
  } catch (const SyntaxError& error) {
    throw Unreadable(position_of(text, error.offset) + ": " + error.what());
  }
}

json::value read(std::string_view text, Syntax syntax) {
  json::value tree = parse(text, syntax).to_value();
  if (tree.is_null()) tree.emplace_object();
  return tree;
}

}  // namespace autogate::clients::edit
