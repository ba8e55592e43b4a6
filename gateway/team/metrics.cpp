#include "gateway/team/metrics.hpp"

#include <algorithm>
#include <array>
#include <atomic>

// The format is written here because prometheus-cpp comes only as a shared library, which, with
// the C++ library that it needs, would slow every start of the hook.
namespace autogate::team {
namespace {

using Tally = std::atomic<long>;

constexpr auto bucket_microseconds = std::to_array<long>(
    {100, 1'000, 10'000, 100'000, 250'000, 500'000, 1'000'000, 2'500'000, 10'000'000, 60'000'000});

std::string in_seconds(long microseconds) {
  std::string text = std::to_string(static_cast<double>(microseconds) / 1e6);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string metric_label(std::string_view name, std::string_view value) {
  std::string text = std::string(name) + "=\"";
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  return text + '"';
}

struct Exposition {
  std::string text;
  std::string family;

  void begin(const std::string& name, const std::string& type, const std::string& help) {
    family = "autogate_" + name;
    text += "# HELP " + family + ' ' + help + "\n# TYPE " + family + ' ' + type + '\n';
  }

  void line(const std::string& suffix, const std::string& labels, const std::string& value) {
    text += family + suffix + (labels.empty() ? "" : '{' + labels + '}') + ' ' + value + '\n';
  }

  void sample(long value, const std::string& labels = "") {
    line("", labels, std::to_string(value));
  }
};

struct StageTallies {
  Tally allowed;
  Tally refused;
  Tally microseconds;
  std::array<Tally, bucket_microseconds.size() + 1> buckets;

  void write_histogram(Exposition& out, const std::string& stage) const {
    std::vector<std::string> totals;
    totals.reserve(buckets.size());
    long total = 0;
    for (const Tally& bucket : buckets) totals.push_back(std::to_string(total += bucket));
    out.line("_count", stage, totals.back());
    out.line("_sum", stage, in_seconds(microseconds));
    for (std::size_t at = 0; at < totals.size(); ++at) {
      const bool is_last = at == bucket_microseconds.size();
      const std::string bound = is_last ? "+Inf" : in_seconds(bucket_microseconds.at(at));
      out.line("_bucket", stage + ',' + metric_label("le", bound), totals[at]);
    }
  }
};

std::string stage_label(std::size_t index) {
  return metric_label("stage", name_of(static_cast<policy::Stage>(index)));
}

}  // namespace

struct Metrics::Series {
  std::array<StageTallies, static_cast<std::size_t>(policy::Stage::error) + 1> stages;
  Tally input_tokens;
  Tally output_tokens;
  Tally unavailable;
  Tally refused_credentials;
};

Metrics::Metrics() : series_(std::make_unique<Series>()) {}
Metrics::~Metrics() = default;

void Metrics::count_decision(const store::AuditRecord& record) {
  StageTallies& stage = series_->stages.at(static_cast<std::size_t>(record.stage));
  ++(record.allowed ? stage.allowed : stage.refused);
  const auto* bound = std::ranges::lower_bound(bucket_microseconds, record.took.count());
  ++stage.buckets.at(static_cast<std::size_t>(bound - bucket_microseconds.begin()));
  stage.microseconds += record.took.count();
  if (record.cause.ends_with("_unavailable")) ++series_->unavailable;
  if (record.input_tokens == 0 && record.output_tokens == 0) return;
  series_->input_tokens += std::max(record.input_tokens, 0L);
  series_->output_tokens += std::max(record.output_tokens, 0L);
}

void Metrics::count_refused_credential() { ++series_->refused_credentials; }

std::string Metrics::text(const Condition& condition) const {
  const auto& stages = series_->stages;
  Exposition out;
  out.begin("decisions_total", "counter", "Calls, by the stage that settled them and how.");
  for (std::size_t at = 0; at < stages.size(); ++at) {
    out.sample(stages[at].allowed, metric_label("decision", "allow") + ',' + stage_label(at));
    out.sample(stages[at].refused, metric_label("decision", "refuse") + ',' + stage_label(at));
  }
  out.begin("decision_seconds", "histogram", "The time that a decision took.");
  for (std::size_t at = 0; at < stages.size(); ++at)
    stages[at].write_histogram(out, stage_label(at));

  out.begin("model_tokens_total", "counter", "Tokens of the classifier's model.");
  out.sample(series_->input_tokens, metric_label("direction", "input"));
  out.sample(series_->output_tokens, metric_label("direction", "output"));
  out.begin("classifier_unavailable_total", "counter",
            "Decided calls for which the classifier gave no verdict.");
  out.sample(series_->unavailable);
  out.begin("refused_credentials_total", "counter", "Requests with a missing or bad key or token.");
  out.sample(series_->refused_credentials);

  out.begin("server_up", "gauge", "Whether a server last answered.");
  for (const routing::ServerHealth& server : condition.servers)
    out.sample(server.up ? 1 : 0, metric_label("server", server.name));
  out.begin("store_up", "gauge", "Whether the store answers.");
  out.sample(condition.store_up ? 1 : 0);
  out.begin("settings_stale", "gauge", "Whether the last reload was turned down.");
  out.sample(condition.settings_stale ? 1 : 0);
  return out.text;
}

}  // namespace autogate::team
