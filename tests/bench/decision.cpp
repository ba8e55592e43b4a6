// bench_decision [FOLDER]: the time that the local steps take, on a folder of labelled cases.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include "policy/decide.hpp"
#include "tests/support/decision_cases.hpp"

namespace autogate::test {
namespace {

/// An empty disk that answers at once.
class NoFiles final : public policy::FileSystem {
 public:
  [[nodiscard]] std::optional<std::string> resolve(std::string_view path) const override {
    return policy::normal_path(path);
  }
  [[nodiscard]] std::optional<std::vector<Entry>> list(std::string_view) const override {
    return std::nullopt;
  }
  [[nodiscard]] std::optional<std::string> read(std::string_view) const override {
    return std::nullopt;
  }
};

/// Rules of every form, on the programs and folders that commands really use.
policy::Policy policy_with(int rules) {
  policy::RuleTexts texts;
  const std::pair<std::vector<std::string>*, std::string> forms[] = {
      {&texts.allow, "mcp__wiki__tool#"},       {&texts.allow, "Bash(git alias# *)"},
      {&texts.allow, "Bash(npm run task#)"},    {&texts.allow, "mcp__server#__*"},
      {&texts.allow, "Edit(./out#/**)"},        {&texts.allow, "WebFetch(host#.example)"},
      {&texts.ask, "mcp__hub__merge(base:b#)"}, {&texts.ask, "Bash(program# *)"},
      {&texts.ask, "Edit(**/generated#/**)"},   {&texts.deny, "Bash(git push remote# *)"},
      {&texts.deny, "Read(./private#/**)"},     {&texts.deny, "Read(**/*.secret#)"},
      {&texts.deny, "Bash(* --danger# *)"}};
  for (int rule = 0; rule < rules; ++rule) {
    auto [list, text] = forms[rule % std::ssize(forms)];
    list->push_back(text.replace(text.find('#'), 1, std::to_string(rule)));
  }
  const policy::Places places = fixture_places();
  return {.places = places, .rules = policy::RuleSet(texts, places)};
}

/// Each call's best of several rounds, sorted. The policies take turns, to meet the same noise.
std::vector<std::vector<double>> microseconds(const std::vector<policy::Policy>& policies,
                                              const std::vector<policy::Call>& calls) {
  constexpr int rounds = 15;
  const NoFiles files;
  std::vector times(policies.size(), std::vector(calls.size(), 1e9));
  for (std::size_t turn = 0; turn < rounds * policies.size(); ++turn) {
    const std::size_t which = turn % policies.size();
    for (std::size_t call = 0; call < calls.size(); ++call) {
      const auto start = std::chrono::steady_clock::now();
      (void)policy::decide(policies[which], calls[call], {}, files);
      const std::chrono::duration<double, std::micro> took =
          std::chrono::steady_clock::now() - start;
      times[which][call] = std::min(times[which][call], took.count());
    }
  }
  for (std::vector<double>& of_policy : times) std::ranges::sort(of_policy);
  return times;
}

void report(const std::string& name, const std::vector<policy::Call>& calls) {
  const auto times = microseconds({policy_with(0), policy_with(100), policy_with(1000)}, calls);
  const auto at = [&](std::size_t which, std::size_t percent) {
    return times[which][calls.size() * percent / 100];
  };
  std::printf("%-16s %6zu %9.2f %9.2f %10.2f %11.2f %6.2f\n", name.c_str(), calls.size(), at(0, 50),
              at(0, 99), at(1, 50), at(2, 50), at(2, 50) / at(0, 50));
}

}  // namespace
}  // namespace autogate::test

int main(int argc, char** argv) {
  using namespace autogate;
  std::map<std::string, std::vector<policy::Call>> sets;
  for (const auto& one :
       test::read_decision_cases(argc > 1 ? argv[1] : AUTOGATE_SOURCE_DIR "/tests/cases")) {
    sets[one.set].push_back(one.call);
  }
  const policy::Tool by_rule{.server = "wiki", .name = "tool0"};
  sets["allowed by rule"].assign(100, {std::make_shared<const policy::Tool>(by_rule),
                                       policy::Arguments(R"({"query":"gateways","limit":5})")});

  std::puts("Local decisions, in microseconds, without file-system checks");
  std::puts("calls             count    median       p99  100 rules  1000 rules  ratio");
  for (const auto& [name, calls] : sets) test::report(name, calls);
}
