#include "gateway/store/store.hpp"

#include "gateway/store/redis/records.hpp"
#include "gateway/store/sqlite/records.hpp"

namespace autogate::store {
namespace {

std::shared_ptr<Records> open_records(const config::Settings& settings) {
  if (settings.redis_url.empty()) return sqlite::open_records(settings.state_directory);
  return redis::open_records(settings.redis_url, settings.redis_ca_file);
}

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
    : records(open_records(settings)),
      conversations(records),
      approvals(records),
      audit(audit_settings(settings)) {}

}  // namespace autogate::store
