#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "policy/shell/syntax.hpp"

namespace autogate::policy::shell {

/// Recursive descent that never backs up. Where bash, dash and zsh would read a text as different
/// commands, it counts as not understood.
class Parser {
 public:
  /// Findings go to `script`, which the parsers of nested texts share.
  Parser(std::string_view source, Script& script, int depth)
      : source_(source), script_(script), depth_(depth) {}

  Command whole();

 private:
  struct Heredoc {
    std::string delimiter;
    bool expands = false;
    bool strips_tabs = false;
    std::shared_ptr<Word> body;
  };

  // Commands, in parser.cpp.
  Command list();
  void and_or(std::vector<Command>& into);
  Command pipeline();
  Command command();
  Command compound(std::string_view opener);
  Command closed_list(std::string_view closer);
  Command conditional();
  Command for_each();
  Command cases();
  Command function(Word name);
  Command simple();
  void double_brackets(Command& into);
  bool assignment(Command& into);
  bool redirection(Command& into);
  void heredoc_body(const Heredoc& heredoc);
  void skip_blanks();
  void skip_lines();
  [[nodiscard]] std::string_view keyword() const;
  [[nodiscard]] bool at_list_end() const;
  bool take_keyword(std::string_view word);

  // Words, in parser_words.cpp.
  [[nodiscard]] bool at_word() const;
  Word word();
  void escape(Word& into);
  void single_quoted(Word& into);
  void ansi_quoted(Word& into);
  void expanding_text(Word& into, char closer);
  void dollar(Word& into, bool quoted);
  void braced_variable(Piece& into);
  void arithmetic(Piece& into);
  std::string_view enclosed(Piece& into, char opener, char closer);
  void substitution(Piece& into);
  void backticks(Word& into, bool quoted);

  [[nodiscard]] bool at_end() const { return at_ >= source_.size(); }
  [[nodiscard]] std::string_view rest() const { return source_.substr(at_); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  bool take(std::string_view text) {
    if (!rest().starts_with(text)) return false;
    at_ += text.size();
    return true;
  }
  void require(bool condition) { script_.understood &= condition; }
  /// False, with the rest of the text given up, if that is too deep. The caller restores `depth_`.
  bool descend();

  std::string_view source_;
  Script& script_;
  int depth_;
  std::size_t at_ = 0;
  bool in_substitution_ = false;
  std::vector<Heredoc> heredocs_;  ///< Opened on this line, so their bodies start on the next.
};

[[nodiscard]] constexpr bool ends_word(char c) {
  return c == ' ' || c == '\t' || c == '\n' || c == ';' || c == '&' || c == '|' || c == '<' ||
         c == '>' || c == '(' || c == ')';
}

}  // namespace autogate::policy::shell
