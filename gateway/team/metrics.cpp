#include "gateway/team/metrics.hpp"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace autogate::team {
namespace {

auto& counter_family(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
}

auto& gauge_family(prometheus::Registry& registry, const char* name, const char* help) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
}

}  // namespace

/// Every series is made at the start, so that a call looks nothing up by its labels.
struct Metrics::Series {
  struct OfStage {
    prometheus::Counter& allowed;
    prometheus::Counter& refused;
    prometheus::Histogram& seconds;
  };

  Series() {
    auto& decisions = counter_family(registry, "autogate_decisions_total",
                                     "Calls, by the stage that settled them and how.");
    auto& seconds = prometheus::BuildHistogram()
                        .Name("autogate_decision_seconds")
                        .Help("The time that a decision took.")
                        .Register(registry);
    const prometheus::Histogram::BucketBoundaries bounds{0.0001, 0.001, 0.01, 0.1, 0.25,
                                                         0.5,    1,     2.5,  10,  60};
    for (int index = 0; index <= static_cast<int>(policy::Stage::error); ++index) {
      const std::string stage(name_of(static_cast<policy::Stage>(index)));
      stages.push_back({decisions.Add({{"stage", stage}, {"decision", "allow"}}),
                        decisions.Add({{"stage", stage}, {"decision", "refuse"}}),
                        seconds.Add({{"stage", stage}}, bounds)});
    }
  }

  prometheus::Registry registry;
  std::vector<OfStage> stages;
  prometheus::Family<prometheus::Counter>& tokens =
      counter_family(registry, "autogate_model_tokens_total", "Tokens of the classifier's model.");
  prometheus::Counter& input_tokens = tokens.Add({{"direction", "input"}});
  prometheus::Counter& output_tokens = tokens.Add({{"direction", "output"}});
  prometheus::Counter& unavailable =
      counter_family(registry, "autogate_classifier_unavailable_total",
                     "Decided calls for which the classifier gave no verdict.")
          .Add({});
  prometheus::Counter& refused_credentials =
      counter_family(registry, "autogate_refused_credentials_total",
                     "Requests with a missing or bad key or token.")
          .Add({});
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {}
Metrics::~Metrics() = default;

void Metrics::count_decision(const store::AuditRecord& record) {
  const Series::OfStage& stage = series_->stages.at(static_cast<std::size_t>(record.stage));
  (record.allowed ? stage.allowed : stage.refused).Increment();
  stage.seconds.Observe(std::chrono::duration<double>(record.took).count());
  if (record.cause.ends_with("_unavailable")) series_->unavailable.Increment();
  if (record.input_tokens == 0 && record.output_tokens == 0) return;
  series_->input_tokens.Increment(static_cast<double>(record.input_tokens));
  series_->output_tokens.Increment(static_cast<double>(record.output_tokens));
}

void Metrics::count_refused_credential() { series_->refused_credentials.Increment(); }

std::string Metrics::text(const Condition& condition) const {
  prometheus::Registry now;
  auto& servers = gauge_family(now, "autogate_server_up", "Whether a server last answered.");
  for (const routing::ServerHealth& server : condition.servers) {
    servers.Add({{"server", server.name}}).Set(server.up ? 1 : 0);
  }
  gauge_family(now, "autogate_store_up", "Whether the store answers.")
      .Add({})
      .Set(condition.store_up ? 1 : 0);
  gauge_family(now, "autogate_settings_stale", "Whether the last reload was turned down.")
      .Add({})
      .Set(condition.settings_stale ? 1 : 0);
  const prometheus::TextSerializer serializer;
  return serializer.Serialize(series_->registry.Collect()) + serializer.Serialize(now.Collect());
}

}  // namespace autogate::team
