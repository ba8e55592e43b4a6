#pragma once

#include <csignal>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/wait.h>

#include "gateway/store/redis/records.hpp"
#include "gateway/store/sqlite/records.hpp"
#include "mcp/descriptor.hpp"
#include "tests/support/await.hpp"
#include "tests/support/scratch.hpp"

namespace autogate::store {

using namespace std::chrono_literals;
using test::await;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

template <typename Condition>
bool eventually(Condition holds) {
  for (const auto deadline = mcp::Clock::now() + 60s; !holds(); std::this_thread::sleep_for(5ms)) {
    if (mcp::Clock::now() > deadline) return false;
  }
  return true;
}

/// The message of the Unavailable that `work` throws, or nothing.
template <typename Work>
std::string complaint_of(Work work) {
  try {
    work();
  } catch (const Unavailable& error) {
    return error.what();
  }
  return {};
}

template <typename Work>
void on_threads(int count, Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(work, index);
}

/// Runs `work` in a child process, whose status is 0 unless it throws. No other thread may exist.
template <typename Work>
pid_t in_child(Work work) {
  const pid_t child = fork();
  if (child != 0) return child;
  try {
    work();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
  _exit(0);
}

inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// A real redis-server on a free loopback port.
class RedisServer {
 public:
  /// `PORT` among the options stands for that port.
  explicit RedisServer(std::vector<std::string> options = {}) : options_(std::move(options)) {
    const mcp::Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
    socklen_t size = sizeof(address_);
    EXPECT_EQ(bind(probe.number(), as_address(), size), 0);
    getsockname(probe.number(), as_address(), &size);
  }
  RedisServer(const RedisServer&) = delete;
  RedisServer& operator=(const RedisServer&) = delete;
  ~RedisServer() { stop(); }

  [[nodiscard]] std::string port() const { return std::to_string(ntohs(address_.sin_port)); }
  [[nodiscard]] std::string url() const { return "redis://127.0.0.1:" + port(); }

  void start() {
    std::vector<std::string> words{
        "redis-server", "--bind",    "127.0.0.1", "--port", port(), "--dir",
        folder_.path(), "--logfile", "log",       "--save", ""};
    for (const std::string& option : options_) words.push_back(option == "PORT" ? port() : option);
    std::vector<char*> argv(words.size() + 1);
    std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
    ASSERT_EQ(posix_spawnp(&pid_, argv[0], nullptr, nullptr, argv.data(), environ), 0);
    ASSERT_TRUE(eventually([this] {
      const mcp::Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
      return connect(probe.number(), as_address(), sizeof(address_)) == 0;
    })) << folder_.read("log");
  }

  void signal(int number) const { kill(pid_, number); }

  void stop() {
    if (pid_ == 0) return;
    signal(SIGKILL);
    status_of(std::exchange(pid_, 0));
  }

 private:
  sockaddr* as_address() { return reinterpret_cast<sockaddr*>(&address_); }

  test::Scratch folder_;
  std::vector<std::string> options_;
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  pid_t pid_ = 0;
};

/// Each `open` stands for another process or replica on the same store.
class OnEachBackEnd : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "redis") redis_.emplace().start();
  }

  /// Returns once it can see changes.
  std::shared_ptr<Records> open() {
    auto records = redis_ ? redis::open_records(redis_->url()) : sqlite::open_records(home_.path());
    await(records->get("any"));
    EXPECT_TRUE(eventually([&] { return records->revision("any").has_value(); }));
    return records;
  }

 private:
  test::Scratch home_;
  std::optional<RedisServer> redis_;
};

#define ON_EACH_BACK_END(Suite)                                              \
  INSTANTIATE_TEST_SUITE_P(Store, Suite, testing::Values("sqlite", "redis"), \
                           [](const auto& back_end) { return back_end.param; })

}  // namespace autogate::store
