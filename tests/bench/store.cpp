// What a call that a rule allows costs the store, beside one bare write of its audit line.
#include "gateway/store/store.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>

#include <fcntl.h>
#include <unistd.h>

#include "gateway/store/disk.hpp"
#include "tests/support/scratch.hpp"

namespace autogate::store {
namespace {

constexpr int calls_in_round = 50'000;
constexpr int rounds = 5;

const Conversation conversation{.principal = "local", .id = "stdio-4f1c2b7a9e3d5c60"};
constexpr AuditRecord record{
    .call = "8c1f0b7a9e3d5c60-1234",
    .conversation = "stdio-4f1c2b7a9e3d5c60",
    .principal = "local",
    .server = "wiki",
    .tool = "search",
    .kind = "opaque",
    .allowed = true,
    .stage = policy::Stage::allow_rule,
    .reason = "the rule mcp__wiki__search allows it",
    .projection = R"({"server":"wiki","tool":"search","arguments":{"text":"the release plan"}})"};

Task<> read_states(Store& store) {
  for (int call = 0; call < calls_in_round; ++call)
    co_await store.conversations.state(conversation);
}

/// The CPU time of all threads, in the best round.
double micros_per_call(const std::function<void()>& round) {
  double best = 1e9;
  for (int count = 0; count < rounds; ++count) {
    const std::clock_t start = std::clock();
    round();
    best = std::min(best, static_cast<double>(std::clock() - start) / calls_in_round);
  }
  return best * 1e6 / CLOCKS_PER_SEC;
}

double micros_of_each(const std::function<void()>& call) {
  return micros_per_call([&call] {
    for (int count = 0; count < calls_in_round; ++count) call();
  });
}

void compare() {
  const test::Scratch home;
  Store store(config::Settings{.state_directory = home.path()});
  const mcp::Descriptor file = open_private(home.path() + "/bare", O_WRONLY | O_APPEND);
  const std::string line = std::string(360, 'x') + '\n';

  const double bare =
      micros_of_each([&] { std::ignore = write(file.number(), line.data(), line.size()); });
  const double state = micros_per_call([&] { mcp::run_to_end(read_states(store)); });
  const double audit = micros_of_each([&] {
    store.audit.decided(record);
    store.audit.finished(record.call, Outcome::succeeded, std::chrono::microseconds(80));
  });
  const double history = micros_of_each([&] {
    store.conversations.add_call(conversation, {.type = policy::Event::Type::tool_call,
                                                .tool = "mcp__wiki__search",
                                                .text = std::string(record.projection)});
  });

  std::printf("| Part of a call | CPU, µs | ÷ one write |\n|---|---|---|\n");
  for (const auto& [part, micros] : {std::pair{"one bare write of a line", bare},
                                     {"the conversation's state", state},
                                     {"the decision's and the outcome's audit lines", audit},
                                     {"adding it to the conversation", history},
                                     {"all three", state + audit + history}}) {
    std::printf("| %s | %.2f | %.1f |\n", part, micros, micros / bare);
  }
}

}  // namespace
}  // namespace autogate::store

int main() { autogate::store::compare(); }
