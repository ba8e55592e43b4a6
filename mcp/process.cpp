#include "mcp/process.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <span>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>
#include <sys/wait.h>

#include "mcp/platform.hpp"

namespace autogate::mcp {
namespace {

using Environment = std::map<std::string, std::string>;
using PipeStream = boost::asio::posix::stream_descriptor;

constexpr std::array<std::string_view, 10> minimal_environment = {
    "HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"};

Environment environment_for(const Launch& launch) {
  Environment environment = launch.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::size_t equals = variable.find('=');
    const std::string_view name = variable.substr(0, equals);
    const bool wanted =
        launch.inherits_environment || std::ranges::count(minimal_environment, name) > 0;
    if (wanted && equals != std::string_view::npos) {
      environment.emplace(name, variable.substr(equals + 1));
    }
  }
  return environment;
}

std::optional<std::string> locate_command(const Launch& launch, const Environment& environment) {
  if (launch.command.find('/') != std::string::npos) return launch.command;
  const auto path = environment.find("PATH");
  const std::string folders = path == environment.end() ? "/usr/bin:/bin" : path->second;
  for (std::size_t start = 0; start < folders.size();) {
    const std::size_t end = std::min(folders.find(':', start), folders.size());
    const auto candidate =
        std::filesystem::path(folders.substr(start, end - start)) / launch.command;
    const std::filesystem::path seen_from_here = launch.directory / candidate;
    std::error_code missing;
    if (is_regular_file(seen_from_here, missing) && access(seen_from_here.c_str(), X_OK) == 0) {
      return candidate.string();
    }
    start = end + 1;
  }
  return std::nullopt;
}

Result<platform::Spawn> plan_spawn(const Launch& launch) {
  std::error_code missing;
  if (!launch.directory.empty() && !std::filesystem::is_directory(launch.directory, missing)) {
    return Failure{"there is no directory " + launch.directory};
  }
  const Environment environment = environment_for(launch);
  std::optional<std::string> executable = locate_command(launch, environment);
  if (!executable) {
    const bool is_a_line = launch.command.find(' ') != std::string::npos;
    return Failure{is_a_line ? "not found in PATH; its arguments belong in \"args\""
                             : "not found in PATH"};
  }

  platform::Spawn spawn{.executable = std::move(*executable),
                        .arguments = launch.arguments,
                        .directory = launch.directory};
  spawn.arguments.insert(spawn.arguments.begin(), launch.command);
  for (const auto& [name, value] : environment) {
    spawn.environment.push_back(std::string(name).append("=").append(value));
  }
  return spawn;
}

/// One output of a program, collected as it comes.
class Capture {
 public:
  static constexpr std::size_t limit = std::size_t{8} << 20U;

  Capture(const Executor& executor, Descriptor pipe) : stream_(executor, pipe.release()) {
    stream_.non_blocking(true);
  }

  Task<> follow() {
    boost::system::error_code ended;
    while (!ended && read_available()) {
      co_await stream_.async_wait(PipeStream::wait_read,
                                  boost::asio::redirect_error(boost::asio::use_awaitable, ended));
    }
    stream_.close(ended);
  }

  /// Does not wait for the end of the pipe, which a background job may hold open.
  void finish() {
    read_available();
    boost::system::error_code ignored;
    stream_.close(ignored);
  }

  [[nodiscard]] bool overflowed() const { return text_.size() > limit; }
  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  /// True if more may come.
  bool read_available() {
    std::array<char, 16384> chunk{};
    boost::system::error_code error;
    while (!error && !overflowed()) {
      text_.append(chunk.data(), stream_.read_some(boost::asio::buffer(chunk), error));
    }
    return error == boost::asio::error::would_block;
  }

  PipeStream stream_;
  std::string text_;
};

class ProgramRun {
 public:
  ProgramRun(const Executor& executor, Process::Started started)
      : process_(std::move(started.process)),
        input_(executor, started.input.release()),
        out_(executor, std::move(started.output)),
        err_(executor, std::move(started.errors)) {}

  Task<Result<ProgramOutput>> complete(std::string input, Deadline deadline, std::stop_token stop) {
    std::vector<Task<>> parts;
    parts.push_back(feed(std::move(input)));
    parts.push_back(out_.follow());
    parts.push_back(err_.follow());
    parts.push_back(await_exit(deadline, stop));
    co_await all_of(std::move(parts));

    if (out_.overflowed() || err_.overflowed()) co_return Failure{"wrote more than 8 MiB"};
    if (!exit_) co_return Failure{stop.stop_requested() ? "was cancelled" : "timed out"};
    process_->release();
    co_return ProgramOutput{exit_->status, out_.take(), err_.take()};
  }

 private:
  Task<> feed(std::string input) {
    boost::system::error_code unread;
    co_await boost::asio::async_write(
        input_, boost::asio::buffer(input),
        boost::asio::redirect_error(boost::asio::use_awaitable, unread));
    input_.close(unread);
  }

  Task<> await_exit(Deadline deadline, std::stop_token stop) {
    exit_ = co_await process_->wait(std::move(stop), deadline);
    boost::system::error_code ignored;
    input_.close(ignored);
    out_.finish();
    err_.finish();
  }

  std::unique_ptr<Process> process_;
  PipeStream input_;
  Capture out_;
  Capture err_;
  std::optional<Exit> exit_;
};

}  // namespace

std::string Exit::describe() const {
  return signal != 0 ? "was killed by signal " + std::to_string(signal)
                     : "exited with status " + std::to_string(status);
}

class Process::Group : public std::enable_shared_from_this<Group> {
 public:
  Group(const Executor& executor, platform::Child child)
      : leader_(child.pid),
        exit_notice_(executor, child.exit_notice.release()),
        tether_(std::move(child.tether)) {}

  void watch() {
    exit_notice_.async_wait(PipeStream::wait_read,
                            [self = shared_from_this()](boost::system::error_code error) {
                              if (error) return;
                              // Asio can pass on an event of a descriptor that has just closed.
                              self->reap_leader(WNOHANG);
                              if (!self->exit_) self->watch();
                            });
  }

  Task<std::optional<Exit>> wait(std::stop_token stop, Deadline deadline) {
    co_await exited_.wait(std::move(stop), deadline);
    co_return exit_;
  }

  Task<> stop(Clock::duration grace) {
    co_await wait({}, Clock::now() + grace);
    if (is_empty()) co_return;
    kill(-leader_, SIGTERM);
    co_await until_empty(Clock::now() + 2 * grace);
    tether_ = {};
    co_await wait({}, Clock::now() + grace);
  }

  void release() {
    platform::disarm(tether_);
    released_ = true;
  }

  void end() {
    tether_ = {};
    if (released_ || !exits_promptly()) return;
    reap_leader(0);
    reap_orphans();
  }

 private:
  /// Only the leader's exit is announced, and a launcher often leaves before its program does.
  Task<> until_empty(Deadline deadline) {
    co_await wait({}, deadline);
    while (!is_empty() && Clock::now() < deadline) {
      co_await sleep_for(std::chrono::milliseconds(10));
    }
  }

  /// One that runs as another user, or hangs in the kernel, outlives SIGKILL; `watch` reaps it.
  bool exits_promptly() {
    constexpr int milliseconds = 1000;
    pollfd notice{.fd = exit_notice_.native_handle(), .events = POLLIN};
    return poll(&notice, 1, milliseconds) != 0;
  }

  bool is_empty() {
    reap_orphans();
    return exit_ && kill(-leader_, 0) != 0;
  }

  void reap_leader(int mode) {
    if (exit_) return;
    int status = 0;
    int reaped = 0;
    do {
      reaped = waitpid(leader_, &status, mode);
    } while (reaped < 0 && errno == EINTR);
    if (reaped == 0) return;
    exit_ = WIFSIGNALED(status) ? Exit{128 + WTERMSIG(status), WTERMSIG(status)}
                                : Exit{WEXITSTATUS(status)};
    exited_.raise();
  }

  /// They become our children when we are the first process of a container.
  void reap_orphans() const {
    const int mode = tether_.read_end.is_open() ? WNOHANG : 0;
    while (exit_ && waitpid(-leader_, nullptr, mode) > 0) continue;
  }

  int leader_;
  PipeStream exit_notice_;
  platform::Pipe tether_;
  std::optional<Exit> exit_;
  Signal exited_;
  bool released_ = false;
};

Result<Process::Started> Process::start(const Executor& executor, const Launch& launch,
                                        Errors errors) {
  const auto cannot_start = [&launch](const Failure& cause) {
    return Failure{"cannot start " + launch.command + ": " + cause.message};
  };
  Result<platform::Spawn> spawn = plan_spawn(launch);
  if (!spawn) return cannot_start(spawn.error());

  std::array<platform::Pipe, 3> pipes;
  for (platform::Pipe& pipe : std::span(pipes).first(errors == Errors::piped ? 3 : 2)) {
    Result<platform::Pipe> made = platform::make_pipe();
    if (!made) return cannot_start(made.error());
    pipe = std::move(*made);
  }
  auto& [in, out, err] = pipes;
  spawn->streams = {in.read_end.number(), out.write_end.number(),
                    errors == Errors::piped ? err.write_end.number() : STDERR_FILENO};

  std::signal(SIGPIPE, SIG_IGN);  // A child that has stopped reading must not end us.
  Result<platform::Child> child = platform::spawn_child(std::move(*spawn));
  if (!child) return cannot_start(child.error());
  auto group = std::make_shared<Group>(executor, std::move(*child));
  group->watch();
  return Started{std::unique_ptr<Process>(new Process(std::move(group))), std::move(in.write_end),
                 std::move(out.read_end), std::move(err.read_end)};
}

Process::~Process() { group_->end(); }

Task<std::optional<Exit>> Process::wait(std::stop_token stop, Deadline deadline) {
  return group_->wait(std::move(stop), deadline);
}

Task<> Process::stop(Clock::duration grace) { return group_->stop(grace); }

void Process::release() { group_->release(); }

Task<Result<ProgramOutput>> run_program(std::vector<std::string> command, std::string directory,
                                        std::string input, Deadline deadline,
                                        std::stop_token stop) {
  if (command.empty()) co_return Failure{"the command is empty"};
  const Executor executor = co_await boost::asio::this_coro::executor;
  Launch launch{.command = command.front(), .directory = std::move(directory)};
  launch.arguments.assign(command.begin() + 1, command.end());
  Result<Process::Started> started = Process::start(executor, launch, Process::Errors::piped);
  if (!started) co_return started.error();

  ProgramRun run(executor, std::move(*started));
  Result<ProgramOutput> output = co_await run.complete(std::move(input), deadline, std::move(stop));
  if (!output) co_return Failure{launch.command + " " + output.error().message};
  co_return output;
}

}  // namespace autogate::mcp
