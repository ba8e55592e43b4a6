#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

#include "gateway/store/reading/reader.hpp"
#include "gateway/store/reading/tally.hpp"
#include "gateway/team/console/http.hpp"

// What the page shows of the audit log. This reads files, so keep it off the threads that serve
// calls. It throws Refusal and store::Unavailable.
namespace autogate::team::console {

/// The newest decisions that fit the request's query.
[[nodiscard]] Response search_decisions(const std::string& audit_path, const Request& request);

/// Tallies of the last month, kept up by reading only what is new. For one thread at a time.
class Statistics {
 public:
  explicit Statistics(const std::string& audit_path);

  /// `range` is `hour`, `day`, `week` or `month`.
  [[nodiscard]] Response report(std::string_view range, store::Time now);

 private:
  /// By stage, for each period of one length.
  struct Timeline {
    std::chrono::seconds period;
    std::chrono::seconds reach;
    std::map<store::Time, store::Tallies> periods;
  };

  void catch_up(store::Time now);

  store::AuditFollower follower_;
  Timeline recent_{std::chrono::minutes(2), std::chrono::hours(1)};
  Timeline longer_{std::chrono::hours(1), std::chrono::days(30)};
};

}  // namespace autogate::team::console
