#include "policy/sql/lexer.hpp"

#include <algorithm>
#include <utility>

#include "policy/text.hpp"

namespace autogate::policy::sql {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
bool is_numeral(char letter) { return letter >= '0' && letter <= '9'; }

bool starts_word(char letter) {
  return (lower(letter) >= 'a' && lower(letter) <= 'z') || letter == '_' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

bool continues_tag(char letter) { return starts_word(letter) || is_numeral(letter); }
bool continues_word(char letter) { return continues_tag(letter) || letter == '$'; }

template <typename Test>
std::size_t length_while(std::string_view text, Test test) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, test) - text.begin());
}

}  // namespace

bool Token::is(std::string_view spelling) const {
  return text.size() == spelling.size() && (type == Type::word || type == Type::symbol) &&
         equal_ignoring_case(text, spelling);
}

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [this](std::string_view one) { return is(one); });
}

Lexer::Lexer(std::string_view text, const Lexicon& lexicon) : rest_(text), lexicon_(lexicon) {
  next_ = scan();
}

Token Lexer::take() { return std::exchange(next_, scan()); }

bool Lexer::skip(std::initializer_list<std::string_view> spellings) {
  if (!next_.is_any(spellings)) return false;
  take();
  return true;
}

Token Lexer::scan() {
  const std::size_t before = rest_.size();
  while (!rest_.empty()) {
    if (is_blank(rest_.front())) {
      rest_.remove_prefix(1);
    } else if (at_line_comment()) {
      rest_.remove_prefix(line_length());
    } else if (!rest_.starts_with("/*")) {
      const bool glued = rest_.size() == before;
      Token token = scan_code();
      token.glued = glued;
      return token;
    } else if (lexicon_.executable_comments &&
               (rest_.starts_with("/*!") || rest_.starts_with("/*+") ||
                rest_.starts_with("/*M!"))) {
      const std::size_t opener = rest_[2] == 'M' ? 4 : 3;
      return cut(Token::Type::doubtful, opener + length_while(rest_.substr(opener), is_numeral));
    } else if (const std::size_t length = block_comment_length(); length != nowhere) {
      rest_.remove_prefix(length);
    } else {
      return cut(Token::Type::doubtful, rest_.size());
    }
  }
  return {};
}

Token Lexer::scan_code() {
  using enum Token::Type;
  const char first = rest_.front();
  if (first == '\'') return quoted(string, first, lexicon_.backslash_escapes);
  if (first == '"') return quoted(quoted_name, first, lexicon_.backslash_escapes);
  if (first == '`' && lexicon_.backticks) return quoted(quoted_name, first, false);
  if (first == '[' && lexicon_.brackets) return quoted(quoted_name, ']', false);
  if (first == '\\') return cut(client_command, line_length());
  if (lexicon_.postgres_quoting && lower(first) == 'e' && rest_.substr(1, 1) == "'") {
    rest_.remove_prefix(1);
    return quoted(string, '\'', true);
  }
  if (lexicon_.postgres_quoting && first == '$') {
    if (const std::size_t tag = dollar_tag_length(); tag > 0) return dollar_quoted(tag);
  }
  if (is_numeral(first)) return cut(number, length_while(rest_, is_numeral));
  if (starts_word(first)) return cut(word, length_while(rest_, continues_word));
  return cut(symbol, 1);
}

Token Lexer::cut(Token::Type type, std::size_t length) {
  const Token token{type, rest_.substr(0, length)};
  rest_.remove_prefix(length);
  return token;
}

Token Lexer::quoted(Token::Type type, char closer, bool escapes) {
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    const bool doubled =
        rest_[at] == closer && closer != ']' && at + 1 < rest_.size() && rest_[at + 1] == closer;
    if (doubled || (escapes && rest_[at] == '\\')) {
      ++at;
    } else if (rest_[at] == closer) {
      return {type, cut(type, at + 1).text.substr(1, at - 1)};
    }
  }
  return cut(Token::Type::doubtful, rest_.size());
}

std::size_t Lexer::dollar_tag_length() const {
  const std::size_t name = length_while(rest_.substr(1), continues_tag);
  const bool is_tag = rest_.substr(name + 1, 1) == "$" && !is_numeral(rest_[1]);
  return is_tag ? name + 2 : 0;
}

Token Lexer::dollar_quoted(std::size_t tag_length) {
  const std::size_t closer = rest_.find(rest_.substr(0, tag_length), tag_length);
  if (closer == nowhere) return cut(Token::Type::doubtful, rest_.size());
  Token token = cut(Token::Type::string, closer + tag_length);
  token.text = token.text.substr(tag_length, closer - tag_length);
  return token;
}

bool Lexer::at_line_comment() const {
  if (!lexicon_.mysql_quoting) return rest_.starts_with("--");
  if (rest_.starts_with('#')) return true;
  return rest_.starts_with("--") &&
         (rest_.size() == 2 || static_cast<unsigned char>(rest_[2]) <= ' ' || rest_[2] == '\x7f');
}

std::size_t Lexer::line_length() const {
  return length_while(rest_, [this](char letter) {
    return letter != '\n' && (letter != '\r' || !lexicon_.postgres_quoting);
  });
}

std::size_t Lexer::block_comment_length() const {
  std::size_t depth = 1;
  for (std::size_t at = 2; at + 1 < rest_.size(); ++at) {
    if (rest_[at] == '*' && rest_[at + 1] == '/') {
      if (--depth == 0) return at + 2;
      ++at;
    } else if (lexicon_.postgres_quoting && rest_[at] == '/' && rest_[at + 1] == '*') {
      ++depth;
      ++at;
    }
  }
  return nowhere;
}

}  // namespace autogate::policy::sql
