#include "policy/sql/analysis.hpp"

#include <string>

#include "policy/sql/destruction.hpp"
#include "policy/sql/lexer.hpp"
#include "policy/sql/names.hpp"
#include "policy/sql/other_dialects.hpp"
#include "policy/sql/reads.hpp"

namespace autogate::policy::sql {
namespace {

constexpr std::size_t longest_read = std::size_t{64} << 10U;

constexpr Lexicon postgres{.postgres_quoting = true};
constexpr Lexicon sqlite{.backticks = true, .brackets = true};
constexpr Lexicon mysql{.mysql_quoting = true,
                        .backslash_escapes = true,
                        .executable_comments = true,
                        .backticks = true};
/// With `NO_BACKSLASH_ESCAPES`.
constexpr Lexicon literal_mysql{
    .mysql_quoting = true, .executable_comments = true, .backticks = true};
constexpr Lexicon likeliest{
    .postgres_quoting = true, .executable_comments = true, .backticks = true};

const Lexicon& lexicon_of(std::string_view dialect) {
  if (dialect == "postgres") return postgres;
  if (dialect == "sqlite") return sqlite;
  return dialect == "mysql" ? mysql : likeliest;
}

/// MySQL's `ANSI_QUOTES` makes a backslash literal between double quotes alone.
bool only_reads_in_mysql(std::string_view statements) {
  return statements.find("\\\"") == std::string_view::npos && only_reads_under(statements, mysql) &&
         (statements.find('\\') == std::string_view::npos ||
          only_reads_under(statements, literal_mysql));
}

bool only_reads_in(std::string_view dialect, std::string_view statements) {
  if (statements.size() > longest_read || statements.find('\0') != std::string_view::npos) {
    return false;
  }
  if (dialect == "postgres") {
    return parses_as_reads(std::string(statements), is_harmless_in_postgres);
  }
  if (dialect == "sqlite") return only_reads_under(statements, sqlite);
  if (dialect == "mysql") return only_reads_in_mysql(statements);
  return only_reads_under(statements, postgres) && only_reads_under(statements, sqlite) &&
         only_reads_in_mysql(statements) && !may_mean_more_elsewhere(statements);
}

}  // namespace

Analysis analyse(std::string_view statements, std::string_view dialect) {
  if (only_reads_in(dialect, statements)) return {.read_only = true};
  return {.danger = find_destruction(statements, lexicon_of(dialect))};
}

}  // namespace autogate::policy::sql
