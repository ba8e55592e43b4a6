#pragma once

#include <string>

#include "gateway/store/reading/reader.hpp"

// The audit log, for reading at a terminal.
namespace autogate::cli {

/// One line, of at most `width` columns where that leaves room for the call.
[[nodiscard]] std::string log_entry(const store::AuditLine& line, std::size_t width);

/// All that a decision or an outcome says, a member on each line.
[[nodiscard]] std::string log_details(const store::AuditLine& line);

/// Who settled what, among the decisions that `follower` has yet to read.
[[nodiscard]] std::string log_summary(store::AuditFollower& follower);

}  // namespace autogate::cli
