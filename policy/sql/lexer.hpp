#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>

namespace autogate::policy::sql {

/// How a server tells code from strings, quoted names and comments.
struct Lexicon {
  /// `$tag$` and `E''` strings, nested comments, and a carriage return ends a line comment.
  bool postgres_quoting = false;
  /// `#` comments, `--` only before a space, and `"` may make a string.
  bool mysql_quoting = false;
  bool backslash_escapes = false;
  bool executable_comments = false;  ///< `/*! … */` holds code.
  bool backticks = false;
  bool brackets = false;
};

struct Token {
  enum class Type {
    end,
    word,
    quoted_name,
    string,
    number,
    symbol,          ///< One character.
    client_command,  ///< A backslash and the rest of its line.
    doubtful,        ///< An unclosed quote or comment, or the start of a comment that is run.
  };

  Type type = Type::end;
  std::string_view text;  ///< Without any quotes.
  bool glued = false;     ///< Nothing stands between it and the token before.

  /// Whether it is this symbol, or this keyword in any letter case.
  [[nodiscard]] bool is(std::string_view spelling) const;
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> spellings) const;
  [[nodiscard]] bool is_name() const { return type == Type::word || type == Type::quoted_name; }
};

/// Reads tokens one at a time, in constant memory. Copy it to look ahead.
class Lexer {
 public:
  Lexer(std::string_view text, const Lexicon& lexicon);

  [[nodiscard]] const Token& peek() const { return next_; }
  Token take();
  /// Takes the next token if it is one of these.
  bool skip(std::initializer_list<std::string_view> spellings);
  [[nodiscard]] bool done() const { return next_.type == Token::Type::end; }

 private:
  Token scan();
  Token scan_code();
  Token cut(Token::Type type, std::size_t length);
  Token quoted(Token::Type type, char closer, bool escapes);
  Token dollar_quoted(std::size_t tag_length);
  [[nodiscard]] std::size_t dollar_tag_length() const;
  [[nodiscard]] std::size_t line_length() const;
  [[nodiscard]] std::size_t block_comment_length() const;
  [[nodiscard]] bool at_line_comment() const;

  std::string_view rest_;
  Lexicon lexicon_;
  Token next_;
};

}  // namespace autogate::policy::sql
