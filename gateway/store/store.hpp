#pragma once

#include <memory>

#include "config/settings.hpp"
#include "gateway/store/approvals.hpp"
#include "gateway/store/audit.hpp"
#include "gateway/store/conversations.hpp"

namespace autogate::store {

/// All that outlives a call. One per process, callable from any executor.
struct Store {
  /// On Redis if the settings name one, else on SQLite. A store that is away or cannot be opened
  /// shows as Unavailable in its operations.
  explicit Store(const config::Settings& settings);

  std::shared_ptr<Records> records;
  Conversations conversations;
  Approvals approvals;
  AuditLog audit;
};

/// The file that the audit log is written to, unless it goes to stdout alone.
[[nodiscard]] std::string audit_path(const config::Settings& settings);

}  // namespace autogate::store
