#include "gateway/store/store.hpp"

#include "gateway/store/sqlite/records.hpp"

namespace autogate::store {
namespace {

config::Audit audit_settings(const config::Settings& settings) {
  config::Audit audit = settings.audit;
  // Anywhere else, stdout belongs to the protocol or to a hook's answer.
  audit.to_stdout = audit.to_stdout && settings.serving;
  if (!audit.to_stdout) audit.path = audit_path(settings);
  return audit;
}

}  // namespace

std::string audit_path(const config::Settings& settings) {
  return settings.audit.path.empty() ? settings.state_directory + "/audit.jsonl"
                                     : settings.audit.path;
}

Store::Store(const config::Settings& settings)
    : records(sqlite::open_records(settings.state_directory)),
      conversations(records),
      approvals(records),
      audit(audit_settings(settings)) {}

}  // namespace autogate::store
