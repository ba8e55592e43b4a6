#include "policy/sql/destruction.hpp"

#include <array>
#include <string>

namespace autogate::policy::sql {
namespace {

/// Watches the tokens of a condition for one that holds for every row, such as `1 = 1`.
class Tautology {
 public:
  void see(const Token& token) {
    if (token.is("or")) {
      found_ = found();
      count_ = 0;
    } else if (count_++ < alternative_.size()) {
      alternative_.at(count_ - 1) = token;
    }
  }

  [[nodiscard]] bool found() const {
    const auto& [left, sign, right] = alternative_;
    const bool is_number = left.type == Token::Type::number;
    if (count_ == 1 && (left.is("true") || (is_number && left.text != "0"))) return true;
    return found_ || (count_ == 3 && (is_number || left.type == Token::Type::string) &&
                      sign.is("=") && left.type == right.type && left.text == right.text);
  }

 private:
  std::array<Token, 3> alternative_;
  std::size_t count_ = 0;
  bool found_ = false;
};

class Script {
 public:
  /// `is_block`: the body of a `DO`, where statements also follow `BEGIN`, `THEN` and the like.
  Script(std::string_view text, const Lexicon& lexicon, bool is_block)
      : tokens_(text, lexicon), lexicon_(lexicon), is_block_(is_block) {}

  std::optional<Danger> first_danger() {
    while (!tokens_.done()) {
      if (auto danger = statement()) return danger;
    }
    return std::nullopt;
  }

 private:
  std::optional<Danger> statement() {
    if (ends_statement(tokens_.peek()) || tokens_.peek().type == Token::Type::doubtful) {
      tokens_.take();
      return std::nullopt;
    }
    if (tokens_.skip({"explain"}) && !explain_runs_it()) return rest(false);

    const Token head = tokens_.peek();
    if (tokens_.skip({"drop"})) {
      if (auto danger = dropped()) return danger;
    } else if (tokens_.skip({"truncate"})) {
      if (tokens_.peek().is_name()) return Danger{"TRUNCATE removes every row of a table"};
    } else if (head.is_any({"delete", "update"})) {
      if (auto danger = sweep()) return danger;
    } else if (!is_block_ && !runs_literal_ && tokens_.skip({"do"})) {
      if (auto danger = block()) return danger;
    } else if (is_block_ && tokens_.skip({"execute"})) {
      if (auto danger = literal_statement()) return danger;
    } else if (tokens_.skip({"create"})) {
      if (skip_to_query()) return rest(true);
      skip_routine();
    }
    return rest(head.is_any({"with", "copy", "("}));
  }

  [[nodiscard]] bool ends_statement(const Token& token) const {
    return token.is(";") || token.type == Token::Type::client_command ||
           (is_block_ && token.is_any({"begin", "then", "else", "loop"}));
  }

  /// Goes to the end of the statement. One that `nests` others has them next to parentheses.
  std::optional<Danger> rest(bool nests) {
    long depth = 0;
    while (!tokens_.done() && (depth > 0 || !ends_statement(tokens_.peek()))) {
      const Token token = tokens_.take();
      if (!token.is("(") && !token.is(")")) continue;
      depth += token.is("(") ? 1 : -1;
      if (!nests || !tokens_.peek().is_any({"delete", "update"})) continue;
      if (auto danger = sweep()) return danger;
    }
    return std::nullopt;
  }

  /// Takes the options of an `EXPLAIN`, which is a dry run unless they say `ANALYZE`.
  bool explain_runs_it() {
    bool runs = tokens_.skip({"analyze", "analyse"});
    if (tokens_.skip({"verbose"}) || !tokens_.skip({"("})) return runs;
    while (!tokens_.done() && !tokens_.skip({")"})) {
      if (tokens_.take().is_any({"analyze", "analyse"})) {
        runs = !tokens_.peek().is_any({"false", "off"}) && tokens_.peek().text != "0";
      }
    }
    return runs;
  }

  std::optional<Danger> dropped() {
    const Token& what = tokens_.peek();
    if (what.is_any({"table", "tables"})) return Danger{"DROP TABLE destroys a table and its rows"};
    if (what.is("schema")) return Danger{"DROP SCHEMA destroys a schema"};
    if (what.is("database")) return Danger{"DROP DATABASE destroys a database"};
    if (what.is("owned")) return Danger{"DROP OWNED destroys all that a role owns"};
    return std::nullopt;
  }

  /// Takes a `DELETE` or an `UPDATE`, which is a danger if nothing narrows it to some rows.
  std::optional<Danger> sweep() {
    const bool deletes = tokens_.take().is("delete");
    bool is_statement = false;  // Either word can also be a column's name.
    bool narrowed = tokens_.skip({"top"}) && tokens_.peek().is("(");
    for (long depth = 0; !at_end_of_sweep(depth);) {
      const Token token = tokens_.take();
      // After these, even a reserved word is a name.
      if (token.is_any({".", "as"}) && tokens_.peek().is_name()) tokens_.take();
      depth += static_cast<long>(token.is("(")) - static_cast<long>(token.is(")"));
      if (depth > 0 || token.type != Token::Type::word) continue;
      if (token.is(deletes ? "from" : "set")) is_statement = true;
      if (token.is("limit") || (token.is("join") && (deletes || !is_statement))) {
        narrowed = true;
      }
      if (token.is("where") && !holds_for_every_row()) narrowed = true;
    }
    if (!is_statement || narrowed) return std::nullopt;
    return Danger{deletes ? "DELETE without a filter removes every row of a table"
                          : "UPDATE without a filter overwrites every row of a table"};
  }

  bool holds_for_every_row() {
    Tautology tautology;
    for (long depth = 0; !at_end_of_sweep(depth);) {
      if (depth == 0 && tokens_.peek().is_any({"returning", "order", "limit"})) break;
      const Token token = tokens_.take();
      depth += static_cast<long>(token.is("(")) - static_cast<long>(token.is(")"));
      const bool is_inner_choice = depth > 0 && token.is("or");
      if (!token.is("(") && !token.is(")")) tautology.see(is_inner_choice ? Token{} : token);
    }
    return tautology.found();
  }

  [[nodiscard]] bool at_end_of_sweep(long depth) const {
    const Token& token = tokens_.peek();
    return tokens_.done() || token.is(";") || (depth == 0 && token.is(")"));
  }

  std::optional<Danger> block() {
    if (tokens_.skip({"language"})) tokens_.take();
    if (tokens_.peek().type != Token::Type::string) return std::nullopt;
    return Script(tokens_.take().text, lexicon_, true).first_danger();
  }

  /// `EXECUTE '…'`, unless more is joined to the string.
  std::optional<Danger> literal_statement() {
    if (tokens_.peek().type != Token::Type::string) return std::nullopt;
    Script inner(tokens_.take().text, lexicon_, false);
    inner.runs_literal_ = true;
    return tokens_.peek().is(";") ? inner.first_danger() : std::nullopt;
  }

  /// Takes `TABLE name AS`, whose query is run.
  bool skip_to_query() {
    Lexer ahead = tokens_;
    ahead.skip({"temp", "temporary", "unlogged"});
    if (!ahead.skip({"table"})) return false;
    while (!ahead.peek().is("as") && (ahead.peek().is_name() || ahead.peek().is("."))) ahead.take();
    if (!ahead.skip({"as"})) return false;
    tokens_ = ahead;
    return true;
  }

  /// The statements between a new trigger's or routine's `BEGIN` and `END` are stored, not run.
  void skip_routine() {
    bool is_routine = false;
    for (long open = 0; !tokens_.done();) {
      if (open <= 0 && (tokens_.peek().is(";") || (!is_routine && tokens_.peek().is("(")))) return;
      const Token token = tokens_.take();
      if (token.is_any({"trigger", "procedure", "function", "event"})) is_routine = true;
      if (is_routine && token.is_any({"begin", "case"})) ++open;
      if (token.is("end") && !tokens_.skip({"if", "loop", "while", "repeat"})) {
        tokens_.skip({"case"});
        --open;
      }
    }
  }

  Lexer tokens_;
  Lexicon lexicon_;
  bool is_block_;
  bool runs_literal_ = false;  ///< Blocks within it are not followed, which bounds the depth.
};

}  // namespace

std::optional<Danger> find_destruction(std::string_view statements, const Lexicon& lexicon) {
  return Script(statements, lexicon, false).first_danger();
}

}  // namespace autogate::policy::sql
