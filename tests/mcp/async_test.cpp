#include "mcp/async.hpp"

#include <thread>

#include <gtest/gtest.h>

#include "tests/support/await.hpp"

namespace autogate::mcp {
namespace {

using namespace std::chrono_literals;

Task<> raise_soon(Signal& signal) {
  co_await sleep_for(1ms);
  signal.raise();
}

Task<> note_wake(Signal& signal, std::vector<Wake>& wakes) {
  const Wake wake = co_await signal.wait({}, Clock::now() + 1min);
  wakes.push_back(wake);
}

TEST(Signal, WakesEveryWaiter) {
  Signal signal;
  std::vector<Wake> wakes;
  std::vector<Task<>> tasks;
  tasks.push_back(note_wake(signal, wakes));
  tasks.push_back(note_wake(signal, wakes));
  tasks.push_back(raise_soon(signal));
  test::await(all_of(std::move(tasks)));
  EXPECT_EQ(wakes, (std::vector{Wake::raised, Wake::raised}));
}

TEST(Signal, TimesOut) {
  Signal signal;
  EXPECT_EQ(test::await(signal.wait({}, Clock::now() + 1ms)), Wake::timed_out);
}

TEST(Signal, IsStoppedFromAnotherThread) {
  Signal signal;
  std::stop_source stop;
  const std::jthread other([&stop] {
    std::this_thread::sleep_for(5ms);
    stop.request_stop();
  });
  EXPECT_EQ(test::await(signal.wait(stop.get_token())), Wake::stopped);
}

}  // namespace
}  // namespace autogate::mcp
