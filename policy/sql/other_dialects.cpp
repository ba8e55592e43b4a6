#include "policy/sql/other_dialects.hpp"

#include <string>

#include "policy/sql/names.hpp"
#include "policy/sql/reads.hpp"
#include "policy/text.hpp"

namespace autogate::policy::sql {
namespace {

using Type = Token::Type;

bool at_statement_end(const Lexer& tokens) { return tokens.done() || tokens.peek().is(";"); }

/// Takes `name` or `schema.name`, and gives the name. Empty if there is none.
std::string take_qualified_name(Lexer& tokens) {
  if (!tokens.peek().is_name()) return {};
  const Token first = tokens.take();
  if (!tokens.skip({"."})) return lower(first.text);
  return tokens.peek().is_name() ? lower(tokens.take().text) : std::string();
}

bool take_pragma(Lexer& tokens) {
  const std::string name = take_qualified_name(tokens);
  const bool has_argument = tokens.skip({"("});
  if (has_argument) {
    const Token argument = tokens.take();
    if (!(argument.is_name() || argument.type == Type::string) || !tokens.skip({")"})) return false;
  }
  return is_reporting_pragma(name, has_argument);
}

bool take_show(Lexer& tokens) {
  tokens.skip({"extended"});
  tokens.skip({"full", "global", "session"});
  const bool is_known =
      tokens.skip({"create"})
          ? tokens.skip({"table", "view", "database", "schema", "trigger"})
          : tokens.skip({"tables", "table", "databases", "schemas", "columns", "fields", "index",
                         "indexes", "keys", "triggers", "status", "variables", "processlist",
                         "warnings", "errors", "engines", "collation"});
  // Its WHERE can call a function, so it may have no parentheses.
  while (tokens.peek().is_name() || tokens.peek().type == Type::string ||
         tokens.peek().is_any({".", "="})) {
    tokens.take();
  }
  return is_known;
}

/// Takes the next statement if all it does is to describe the schema or the server.
bool skip_description(Lexer& tokens) {
  Lexer ahead = tokens;
  const Token head = ahead.take();
  const bool describes = (head.is("pragma") && take_pragma(ahead)) ||
                         (head.is("show") && take_show(ahead)) ||
                         (head.is_any({"describe", "desc"}) && !take_qualified_name(ahead).empty());
  if (!describes || !at_statement_end(ahead)) return false;
  tokens = ahead;
  return true;
}

/// Writes one statement as PostgreSQL would spell it. What strings hold does not matter.
class Respelling {
 public:
  Respelling(Lexer& tokens, std::string& out) : tokens_(tokens), out_(out) {}

  /// False at a token that would not mean the same there.
  bool statement() {
    if (tokens_.skip({"explain"})) skip_explain_options();
    if (tokens_.peek().is("show")) return false;
    for (Token before; !at_statement_end(tokens_);) {
      const Token token = tokens_.take();
      if (!token.glued || (before.is("-") && token.is("-"))) out_ += ' ';
      if (!write(token, before)) return false;
      before = token;
    }
    return true;
  }

 private:
  void skip_explain_options() {
    out_ += "EXPLAIN ";
    if (tokens_.skip({"query"})) tokens_.skip({"plan"});
    if (tokens_.skip({"format"}) && tokens_.skip({"="})) tokens_.skip({"json", "tree"});
  }

  bool write(const Token& token, const Token& before) {
    if (token.type == Type::string) {
      out_ += " '' ";
      return !before.is(")");  // `f(1) 'x'` is a typed constant there, and an aliased call here.
    }
    if (token.type == Type::quoted_name) {
      const bool is_plain = !token.text.empty() && token.text.find('"') == std::string_view::npos;
      out_ += " \"" + (is_plain ? lower(token.text) : "?") + "\" ";
      return true;
    }
    if (token.type == Type::symbol) return write_symbol(token);
    if (token.type == Type::word) write_word(token);
    if (token.type == Type::number) {
      out_ += token.text;
      if (before.is("limit") && tokens_.skip({","})) out_ += " OFFSET ";
    }
    return token.type == Type::word || token.type == Type::number;
  }

  bool write_symbol(const Token& token) {
    out_ += token.is("?") ? std::string_view(" $1 ") : token.text;
    if (token.is_any({":", "@", "#"})) return !swallows_quotes();
    return !token.is("$");
  }

  /// SQLite's variable `:name(…)` runs to the closing parenthesis, whatever stands before it.
  [[nodiscard]] bool swallows_quotes() const {
    Lexer ahead = tokens_;
    const auto continues_name = [&] {
      const Token& next = ahead.peek();
      return next.glued && (next.type == Type::word || next.type == Type::number);
    };
    while (continues_name()) ahead.take();
    return ahead.peek().glued && ahead.peek().is("(");
  }

  void write_word(const Token& token) {
    if (token.is_any({"glob", "regexp", "rlike"}) && tokens_.peek().type == Type::string) {
      out_ += " LIKE ";
    } else if (token.is("separator") && tokens_.peek().type == Type::string) {
      out_ += ',';
    } else if (token.is("interval") && tokens_.peek().type == Type::number) {
      out_ += tokens_.take().text;
      tokens_.skip({"second", "minute", "hour", "day", "week", "month", "quarter", "year"});
    } else {
      out_ += token.text;
    }
  }

  Lexer& tokens_;
  std::string& out_;
};

}  // namespace

bool only_reads_under(std::string_view statements, const Lexicon& lexicon) {
  std::string respelt;
  for (Lexer tokens(statements, lexicon); !tokens.done(); tokens.skip({";"})) {
    if (skip_description(tokens)) {
      respelt += "SELECT";
    } else if (!Respelling(tokens, respelt).statement()) {
      return false;
    }
    respelt += ';';
  }
  return parses_as_reads(respelt, is_harmless_in_sqlite_or_mysql);
}

bool may_mean_more_elsewhere(std::string_view statements) {
  // BigQuery's long strings.
  if (statements.find("'''") != std::string_view::npos) return true;
  if (statements.find(R"(""")") != std::string_view::npos) return true;

  Token before;
  for (Lexer tokens(statements, {}); !tokens.done();) {
    const Token token = tokens.take();
    // SQL Server starts a new statement at these with no semicolon; Oracle's `nextval` is a column.
    const bool acts =
        token.is_any({"delete",     "update", "insert",  "merge",   "drop",     "truncate",
                      "alter",      "exec",   "execute", "kill",    "shutdown", "reconfigure",
                      "checkpoint", "revert", "begin",   "commit",  "rollback", "use",
                      "dbcc",       "backup", "restore", "waitfor", "nextval"});
    const bool is_oracle_string = token.type == Type::string && token.glued && before.is_name();
    const bool is_snowflake_comment = token.is("/") && before.is("/");
    const bool is_duckdb_file =
        token.type == Type::quoted_name && token.text.find_first_of("./") != std::string_view::npos;
    if (acts || is_oracle_string || is_snowflake_comment || is_duckdb_file) return true;
    before = token;
  }
  return false;
}

}  // namespace autogate::policy::sql
