#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include "policy/shell/parser.hpp"
#include "policy/shell/vocabulary.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::string_view special_parameters = "?$!#@*-0123456789";

void add_literal(Word& word, std::string_view text, bool quoted) {
  if (word.empty() || word.back().kind != Piece::Kind::literal || word.back().quoted != quoted) {
    word.emplace_back().quoted = quoted;
  }
  word.back().text += text;
}

constexpr bool starts_piece(char c) {
  return c == '\\' || c == '\'' || c == '"' || c == '$' || c == '`';
}

/// Whether `${name<operation>}` only derives a text, without assigning or evaluating anything.
bool is_plain_operation(std::string_view operation) {
  return operation.empty() || (starts_with_listed(operation, ":- :+ :? - + ? # % / ^ ,") &&
                               !has_any_of(operation, "\\'\"$`{(\n"));
}

}  // namespace

bool Parser::at_word() const {
  return !at_end() && (!ends_word(peek()) || (is_one_of(peek(), "<>") && peek(1) == '('));
}

Word Parser::word() {
  Word result;
  while (at_word()) {
    const std::size_t start = at_;
    const char next = source_[at_++];
    if (next == '\\') {
      escape(result);
    } else if (next == '\'') {
      single_quoted(result);
    } else if (next == '"') {
      expanding_text(result, '"');
    } else if (next == '$') {
      dollar(result, false);
    } else if (next == '`') {
      backticks(result, false);
    } else if (ends_word(next)) {
      require(take("(") && next == '<');
      Piece& piece = result.emplace_back(Piece{.kind = Piece::Kind::process});
      substitution(piece);
      piece.text = source_.substr(start, at_ - start);
    } else {
      while (!at_end() && !ends_word(source_[at_]) && !starts_piece(source_[at_])) ++at_;
      add_literal(result, source_.substr(start, at_ - start), false);
    }
  }
  return result;
}

void Parser::escape(Word& into) {
  if (take("\n")) {
    // Joining lines inside a word can form a keyword, an operator or another name.
    require(peek() == ' ' || peek() == '\t');
    require(into.size() != 1 || into[0].quoted ||
            !is_listed(
                into[0].text,
                "! { } [[ ]] time if "
                "then elif else fi for in select while until do done case esac function coproc"));
    return;
  }
  require(!at_end());
  add_literal(into, rest().substr(0, 1), true);
  if (!at_end()) ++at_;
}

void Parser::single_quoted(Word& into) {
  const std::string_view text = rest().substr(0, rest().find('\''));
  add_literal(into, text, true);
  at_ += text.size();
  require(take("'"));
}

void Parser::ansi_quoted(Word& into) {
  constexpr std::string_view letters = "abefnrtv\\\"'";
  constexpr std::string_view meanings = "\a\b\x1b\f\n\r\t\v\\\"'";
  std::string text;
  while (!at_end() && peek() != '\'') {
    if (!take("\\")) {
      text += source_[at_++];
    } else if (const auto letter = letters.find(peek()); letter != nowhere) {
      require(peek() != '\'');  // To dash, that ends the string.
      text += meanings[letter];
      ++at_;
    } else {
      const bool hex = take("x");
      const std::string_view digits = rest().substr(0, hex ? 2 : 3);
      unsigned char code = 0;
      const auto end = std::from_chars(digits.begin(), digits.end(), code, hex ? 16 : 8).ptr;
      at_ += end - digits.begin();
      require(code != 0);
      text += static_cast<char>(code);
    }
  }
  // Dash keeps the `$`, so to it this would be no option.
  require(take("'") && !text.empty() && text[0] != '-');
  add_literal(into, text, true);
}

/// The inside of double quotes, or with no `closer` the body of a heredoc.
void Parser::expanding_text(Word& into, char closer) {
  add_literal(into, "", true);
  while (!at_end()) {
    const std::size_t start = at_;
    const char next = source_[at_++];
    if (next == closer && closer != '\0') return;
    if (next == '$') {
      dollar(into, true);
    } else if (next == '`') {
      backticks(into, true);
    } else if (next == '\\' && take("\n")) {
      require(start > 0 && source_[start - 1] == ' ');
    } else if (next == '\\' && !at_end() && (is_one_of(peek(), "$`\\") || peek() == closer)) {
      add_literal(into, source_.substr(at_++, 1), true);
    } else {
      while (!at_end() && !starts_piece(source_[at_])) ++at_;
      add_literal(into, source_.substr(start, at_ - start), true);
    }
  }
  require(closer == '\0');
}

void Parser::dollar(Word& into, bool quoted) {
  if (!quoted && take("'")) return ansi_quoted(into);
  const std::size_t start = at_ - 1;
  Piece piece{.kind = Piece::Kind::variable, .quoted = quoted};
  if (take("((")) {
    arithmetic(piece);
  } else if (take("(")) {
    piece.kind = Piece::Kind::substitution;
    substitution(piece);
  } else if (take("{")) {
    braced_variable(piece);
  } else if (is_one_of(peek(), special_parameters)) {
    piece.name = source_[at_++];
  } else if (is_name_character(peek())) {
    piece.name = leading_name(rest());
    at_ += piece.name.size();
    require(peek() != '[');  // A subscript, to zsh.
  } else {
    const bool translated = !quoted && peek() == '"';
    require(!translated && !is_one_of(peek(), "[=~^+") && !rest().starts_with("\\\n"));
    if (!translated) add_literal(into, "$", quoted);
    return;
  }
  piece.text = source_.substr(start, at_ - start);
  into.push_back(std::move(piece));
}

void Parser::braced_variable(Piece& into) {
  std::string_view inside = enclosed(into, '{', '}');
  const bool length = inside.starts_with('#') && is_name(inside.substr(1));
  if (length) inside.remove_prefix(1);
  into.name = leading_name(inside);
  into.operation = length ? "#" : inside.substr(into.name.size());
  require((is_name(into.name) || is_number(into.name)) && is_plain_operation(into.operation));
}

void Parser::arithmetic(Piece& into) {
  into.kind = Piece::Kind::arithmetic;
  into.operation = enclosed(into, '(', ')');
  require(take(")") && into.scripts.empty() && !has_any_of(into.operation, "\\'\"`[]{}#;\n"));
}

/// Passes the `closer` that matches an `opener` just taken, keeping any scripts on the way.
std::string_view Parser::enclosed(Piece& into, char opener, char closer) {
  const std::size_t start = at_;
  Word inner;
  int open = descend() ? 1 : 0;
  while (open > 0 && !at_end()) {
    const char next = source_[at_++];
    if (next == opener) ++open;
    if (next == closer) --open;
    if (next == '\\' && !at_end()) ++at_;
    if (next == '$') dollar(inner, true);
    if (next == '`') backticks(inner, true);
  }
  --depth_;
  require(open == 0);
  for (Piece& piece : inner) std::ranges::move(piece.scripts, std::back_inserter(into.scripts));
  const std::string_view text = source_.substr(start, at_ - start);
  return text.substr(0, text.size() - (text.ends_with(closer) ? 1 : 0));
}

void Parser::substitution(Piece& into) {
  const std::size_t start = at_;
  std::vector<Heredoc> outer = std::exchange(heredocs_, {});
  const bool was_inside = std::exchange(in_substitution_, true);
  if (descend()) into.scripts.push_back(list());
  --depth_;
  require(take(")") && heredocs_.empty());
  require(outer.empty() || !has_text(source_.substr(start, at_ - start), "\n"));
  in_substitution_ = was_inside;
  heredocs_ = std::move(outer);
}

void Parser::backticks(Word& into, bool quoted) {
  const std::size_t start = at_ - 1;
  std::string inside;
  while (!at_end() && peek() != '`') {
    require(peek() != '\\');
    if (peek() == '\\' && is_one_of(peek(1), "$`\\")) ++at_;
    inside += source_[at_++];
  }
  require(take("`"));
  Piece piece{.kind = Piece::Kind::substitution, .quoted = quoted};
  piece.text = source_.substr(start, at_ - start);
  if (descend()) piece.scripts.push_back(Parser(inside, script_, depth_).whole());
  --depth_;
  into.push_back(std::move(piece));
}

}  // namespace autogate::policy::shell
