#pragma once

#include <string_view>

// What is known of the names that servers come with. All are in lower case.
namespace autogate::policy::sql {

/// A function that changes nothing, waits for nothing and reads no file.
[[nodiscard]] bool is_harmless_in_postgres(std::string_view function);
[[nodiscard]] bool is_harmless_in_sqlite_or_mysql(std::string_view function);

/// A table or view that holds credentials, or reads the server's files.
[[nodiscard]] bool is_guarded_relation(std::string_view schema, std::string_view name);

/// A PostgreSQL setting whose value may hold a credential.
[[nodiscard]] bool is_guarded_setting(std::string_view name);

/// Whether a SQLite pragma only reports. With an argument, most of them set a value.
[[nodiscard]] bool is_reporting_pragma(std::string_view name, bool has_argument);

}  // namespace autogate::policy::sql
