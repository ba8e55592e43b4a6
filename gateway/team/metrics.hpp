#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gateway/routing/hub.hpp"
#include "gateway/store/audit.hpp"

namespace autogate::team {

/// What `/metrics` shows. Labels hold only our own words and the names of servers. Callable from
/// any thread.
class Metrics {
 public:
  /// How things stand at the moment of a scrape.
  struct Condition {
    std::vector<routing::ServerHealth> servers;
    bool store_up = false;
    bool settings_stale = false;
  };

  Metrics();
  ~Metrics();

  void count_decision(const store::AuditRecord& record);
  void count_refused_credential();

  /// In Prometheus's text format.
  [[nodiscard]] std::string text(const Condition& condition) const;

 private:
  struct Series;
  std::unique_ptr<Series> series_;
};

}  // namespace autogate::team
