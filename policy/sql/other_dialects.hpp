#pragma once

#include <string_view>

#include "policy/sql/lexer.hpp"

namespace autogate::policy::sql {

/// Whether a server with this lexicon would only read. Its tokens are respelt for PostgreSQL's
/// parser, apart from the statements with which SQLite and MySQL describe a schema.
[[nodiscard]] bool only_reads_under(std::string_view statements, const Lexicon& lexicon);

/// Whether the text has a form that is a read to the servers we know, and may be more to others.
[[nodiscard]] bool may_mean_more_elsewhere(std::string_view statements);

}  // namespace autogate::policy::sql
