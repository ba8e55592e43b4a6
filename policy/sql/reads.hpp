#pragma once

#include <string>
#include <string_view>

namespace autogate::policy::sql {

using FunctionTest = bool (*)(std::string_view name);

/// Whether PostgreSQL's parser finds nothing but reads in `statements`, calling no function that
/// `is_harmless` does not know. False for text too long or too deep to parse safely.
[[nodiscard]] bool parses_as_reads(const std::string& statements, FunctionTest is_harmless);

}  // namespace autogate::policy::sql
