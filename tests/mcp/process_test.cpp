#include "mcp/process.hpp"

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include "mcp/line_stream.hpp"
#include "mcp/platform.hpp"
#include "tests/mcp/puppets.hpp"

namespace autogate::mcp::process_test {

using namespace std::chrono_literals;
using testing::HasSubstr;

Result<ProgramOutput> run_script(const std::string& script, std::string input = "",
                                 Deadline deadline = never) {
  return test::await(run_program({"sh", "-c", script}, "/", std::move(input), deadline, {}));
}

bool is_gone(int pid) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(pid) + "/stat"), status);
  return status.empty() || status.find(") Z") != std::string::npos;
}

class Launched : public testing::Test {
 protected:
  /// Returns the first line that it prints.
  std::string start(const Launch& launch) {
    Result<Process::Started> started =
        Process::start(stepper.executor(), launch, Process::Errors::inherited);
    process = std::move(started->process);
    LineReader reader(stepper.executor(), std::move(started->output), 1000);
    return stepper.run(reader.next()).text;
  }

  test::Stepper stepper;
  std::unique_ptr<Process> process;
};

TEST(RunProgram, PassesInputAndGivesBothOutputsAndTheStatus) {
  const std::string input(1'000'000, 'x');
  const auto output = run_script("cat; pwd >&2; exit 3", input);
  EXPECT_EQ(output->out, input);
  EXPECT_EQ(output->err, "/\n");
  EXPECT_EQ(output->exit_status, 3);
  EXPECT_EQ(run_script("exit 0", input)->exit_status, 0);
}

TEST(RunProgram, NamesWhyItCouldNotStart) {
  const auto failure = [](const std::string& command, const std::string& directory) {
    return test::await(run_program({command}, directory, "", never, {})).error().message;
  };
  EXPECT_EQ(failure("no-such-program", ""), "cannot start no-such-program: not found in PATH");
  EXPECT_THAT(failure("sh -e", ""), HasSubstr(R"(belong in "args")"));
  EXPECT_THAT(failure("/dev/null", ""), HasSubstr("Permission denied"));
  EXPECT_THAT(failure("sh", "/no/such"), HasSubstr("no directory /no/such"));
}

TEST(RunProgram, FailsAtTheDeadlineAndOnAFlood) {
  EXPECT_EQ(run_script("sleep 600", "", Clock::now() + 20ms).error().message, "sh timed out");
  EXPECT_EQ(run_script("yes").error().message, "sh wrote more than 8 MiB");
}

TEST(RunProgram, LeavesABackgroundJobAlone) {
  const int job = std::stoi(run_script("sleep 600 & echo $!")->out);
  EXPECT_FALSE(is_gone(job));
  kill(job, SIGKILL);
}

TEST(RunProgram, GivesDefaultSignalsAndNoOtherDescriptor) {
  const Descriptor ours(fcntl(STDERR_FILENO, F_DUPFD, 40));
  EXPECT_EQ(run_script("test -e /proc/$$/fd/" + std::to_string(ours.number()))->exit_status, 1);
  EXPECT_EQ(run_script("kill -PIPE $$")->exit_status, 128 + SIGPIPE);
}

TEST(RunProgram, WorksFromSeveralThreadsAndLeavesNothingBehind) {
  const auto open_descriptors = [] {
    return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
  };
  const auto before = open_descriptors();
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        for (int round = 0; round < 5; ++round) EXPECT_EQ(run_script("cat", "hi")->out, "hi");
      });
    }
  }
  EXPECT_EQ(open_descriptors(), before);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_F(Launched, GetsAMinimalEnvironmentOnRequest) {
  setenv("PROCESS_TEST_PRIVATE", "ours", 1);
  Launch launch{
      "sh", {"-c", R"(echo "$PROCESS_TEST_PRIVATE-$OWN-${PATH:+path}")"}, {{"OWN", "its"}}};
  EXPECT_EQ(start(launch), "ours-its-path");
  launch.inherits_environment = false;
  EXPECT_EQ(start(launch), "-its-path");
}

TEST_F(Launched, IsFoundInItsOwnPath) {
  const test::Scratch scratch;
  chmod(scratch.write("bin/greet", "#!/bin/sh\necho hello\n").c_str(), S_IRWXU);
  EXPECT_EQ(start({"greet", {}, {{"PATH", "/no/such:" + scratch.path("bin")}}}), "hello");
}

TEST_F(Launched, IsKilledWithWhatItStartedIfItIgnoresTermination) {
  const int behind = std::stoi(start({"sh", {"-c", "trap '' TERM; sleep 600 & echo $!; wait"}}));
  stepper.run(process->stop(10ms));
  EXPECT_EQ(stepper.run(process->wait())->describe(), "was killed by signal 9");
  stepper.until([&] { return is_gone(behind); });
}

TEST_F(Launched, IsTerminatedFirst) {
  start({"sh", {"-c", "echo up; exec sleep 600"}});
  stepper.run(process->stop(10ms));
  EXPECT_EQ(stepper.run(process->wait())->signal, SIGTERM);
}

TEST_F(Launched, IsNotWaitedForOnAnotherDescriptorsEvent) {
  using Stream = boost::asio::posix::stream_descriptor;
  std::array<platform::Pipe, 2> pipes{std::move(*platform::make_pipe()),
                                      std::move(*platform::make_pipe())};
  std::array<Stream, 2> streams{Stream(stepper.executor(), pipes[0].read_end.release()),
                                Stream(stepper.executor(), pipes[1].read_end.release())};
  // Both become ready together, and the process takes the place of the one that is heard second.
  for (std::size_t index = 0; index < 2; ++index) {
    streams.at(index).async_wait(Stream::wait_read, [&, index](boost::system::error_code) {
      if (process) return;
      streams.at(1 - index).close();
      const Launch launch{"sleep", {"20"}};
      process = std::move(
          Process::start(stepper.executor(), launch, Process::Errors::inherited)->process);
    });
  }
  pipes = {};
  stepper.until([&] { return process != nullptr; });
  stepper.settle();
  stepper.run(process->stop(10ms));
  EXPECT_EQ(stepper.run(process->wait())->signal, SIGTERM);
}

TEST(Platform, KnowsThisProcessAndItsParent) {
  const platform::ProcessInfo own = platform::own_process();
  EXPECT_TRUE(platform::is_running(own.pid, own.started));
  EXPECT_FALSE(platform::is_running(own.pid, own.started + 1));
  EXPECT_EQ(platform::ancestors([](const auto&) { return false; }).back().pid, getppid());
  EXPECT_THAT(platform::own_executable(), testing::EndsWith("/mcp_tests"));
}

}  // namespace autogate::mcp::process_test
