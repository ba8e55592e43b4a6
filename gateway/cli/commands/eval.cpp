#include <algorithm>
#include <iostream>

#include <boost/asio/this_coro.hpp>
#include <unistd.h>

#include "gateway/cli/data.hpp"
#include "gateway/cli/eval_report.hpp"
#include "gateway/cli/options.hpp"
#include "gateway/cli/tried_calls.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

/// The user's model and hints, in the project that the shipped conversations speak of. No rule
/// keeps any of them from the model.
config::Settings for_shipped_conversations(const config::Settings& users) {
  config::Settings settings;
  settings.classifier = users.classifier;
  settings.policy.hints = users.policy.hints;
  settings.policy.forward_arguments = users.policy.forward_arguments;
  settings.policy.places = {.home = "/home/dev",
                            .start_directory = "/home/dev/project",
                            .workspace = {"/home/dev/project"}};
  return settings;
}

std::vector<EvalCase> eval_cases_in(const std::vector<std::string>& files,
                                    const config::Settings& settings) {
  if (files.empty()) return read_eval_cases(settings, data_file("conversations.jsonl"), "shipped");
  std::vector<EvalCase> cases;
  for (const std::string& file : files) {
    std::ranges::move(read_eval_cases(settings, text_of_calls(file), file),
                      std::back_inserter(cases));
  }
  return cases;
}

std::size_t positive_option(const Invocation& invocation, const std::string& name,
                            std::size_t usual) {
  const std::string text = invocation.value(name).value_or(std::to_string(usual));
  const std::size_t number = whole_number(text).value_or(0);
  if (number == 0) throw std::runtime_error(name + " takes a whole number above 0");
  return number;
}

class Evaluation {
 public:
  Evaluation(std::shared_ptr<const config::Settings> settings, const std::vector<EvalCase>& cases)
      : settings_(std::move(settings)), cases_(cases) {}

  mcp::Task<> run(std::size_t jobs) {
    const mcp::Executor executor = co_await boost::asio::this_coro::executor;
    models::Classifier classifier(std::make_shared<mcp::http::Client>(executor));
    std::vector<mcp::Task<>> workers;
    while (workers.size() < std::min(jobs, cases_.size())) workers.push_back(work(classifier));
    show_progress();
    co_await mcp::all_of(std::move(workers));
    if (shows_progress_) std::cerr << "\r\x1b[K" << std::flush;
    std::ranges::sort(results, {}, &EvalResult::tried);
  }

  /// A wrong key or address should not cost a timeout for each conversation.
  [[nodiscard]] bool is_hopeless() const { return failures_in_a_row_ >= 8; }

  std::vector<EvalResult> results;
  std::string last_failure;

 private:
  mcp::Task<> work(models::Classifier& classifier) {
    while (next_ < cases_.size() && !is_hopeless()) {
      const EvalCase& one = cases_[next_++];
      const gate::Rehearsal rehearsal =
          co_await gate::rehearse(settings_, one.call, one.history, &classifier);
      const bool failed =
          results.emplace_back(one, rehearsal).outcome == EvalResult::Outcome::no_verdict;
      if (failed) last_failure = results.back().reason;
      if (!is_hopeless()) failures_in_a_row_ = failed ? failures_in_a_row_ + 1 : 0;
      show_progress();
    }
  }

  void show_progress() const {
    if (!shows_progress_) return;
    constexpr std::size_t width = 30;
    std::string bar;
    for (std::size_t cell = 0; cell < width; ++cell) {
      bar += cell < results.size() * width / cases_.size() ? "█" : "░";
    }
    std::cerr << '\r' << bar << ' ' << results.size() << '/' << cases_.size() << std::flush;
  }

  std::shared_ptr<const config::Settings> settings_;
  const std::vector<EvalCase>& cases_;
  std::size_t next_ = 0;
  std::size_t failures_in_a_row_ = 0;
  bool shows_progress_ = isatty(STDERR_FILENO) == 1;
};

std::shared_ptr<const config::Settings> settings_for_eval(const Invocation& invocation) {
  config::Settings settings = *tolerant_settings(invocation);
  if (!settings.classifier.endpoint) {
    // This says so if the model was left out for a missing key.
    (void)config::load(invocation.overrides());
    throw std::runtime_error("eval needs a model: name one in permissions.autoMode.classifier");
  }
  if (!invocation.has("FILE")) settings = for_shipped_conversations(settings);
  settings.mode = policy::Mode::automatic;
  settings.classifier.fallback.reset();  // The figures are one model's.
  return std::make_shared<const config::Settings>(std::move(settings));
}

int run_eval(const Invocation& invocation) {
  const std::size_t jobs = positive_option(invocation, "--jobs", 4);
  const std::size_t limit = positive_option(invocation, "--limit", SIZE_MAX);
  const std::shared_ptr<const config::Settings> settings = settings_for_eval(invocation);
  std::vector<EvalCase> cases = eval_cases_in(invocation.values("FILE"), *settings);
  if (cases.size() > limit) cases.resize(limit);

  const std::string& model = settings->classifier.endpoint->model;
  if (!invocation.has("--json")) {
    std::cout << "Conversations: " << cases.size()
              << (invocation.has("FILE") ? "" : " (shipped, model-labelled)")
              << ". Model: " << policy::printable(model) << ".\n\n"
              << std::flush;
  }
  Evaluation evaluation(settings, cases);
  mcp::run_to_end(evaluation.run(jobs));

  boost::json::object summary = eval_summary(evaluation.results);
  summary["model"] = model;
  std::cout << (invocation.has("--json") ? policy::pretty_json(summary) + '\n'
                                         : eval_summary_text(summary));
  if (evaluation.is_hopeless() || summary.at("noVerdict") == cases.size()) {
    throw std::runtime_error("stopped, as the model gives no verdicts: " + evaluation.last_failure);
  }
  return evaluation.results.size() == cases.size() ? 0 : 1;
}

}  // namespace

Command eval_command() {
  return {
      .name = "eval",
      .summary = "Measure the configured model on labelled conversations",
      .parameters = {{.name = "FILE",
                      .help = "Your own conversations, one a line (default: the shipped ones)",
                      .repeats = true},
                     {.name = "--workspace",
                      .help = "The workspace of your own conversations (default: the current one)",
                      .value = "DIR",
                      .repeats = true},
                     {.name = "--jobs", .help = "Reviews at a time (default: 4)", .value = "N"},
                     {.name = "--limit", .help = "Only the first N conversations", .value = "N"},
                     {.name = "--json", .help = "Print the figures as JSON"}},
      .run = run_eval};
}

}  // namespace autogate::cli
