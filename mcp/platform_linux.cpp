#include <csignal>
#include <filesystem>
#include <optional>
#include <system_error>

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "mcp/platform.hpp"

namespace autogate::mcp::platform {
namespace {

Failure failure_of(int error) { return {std::generic_category().message(error)}; }

std::vector<std::string> fields_of(std::string_view text, char separator) {
  std::vector<std::string> fields;
  while (!text.empty()) {
    fields.emplace_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), fields.back().size() + 1));
  }
  return fields;
}

std::string process_file(int pid, const char* name) {
  const std::string path = "/proc/" + std::to_string(pid) + "/" + name;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = read(file.number(), chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return text;
}

struct Status {
  bool is_zombie = false;
  int parent = 0;
  std::uint64_t started = 0;
};

std::optional<Status> status_of(int pid) {
  // Counted from the end of the name, which may hold any character.
  constexpr std::size_t start_field = 19;
  const std::string text = process_file(pid, "stat");
  const std::size_t name_end = text.rfind(") ");
  if (name_end == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = fields_of(text.substr(name_end + 2), ' ');
  if (fields.size() <= start_field) return std::nullopt;
  return Status{fields[0] == "Z", std::stoi(fields[1]), std::stoull(fields[start_field])};
}

std::vector<std::string> command_line_of(int pid) {
  return fields_of(process_file(pid, "cmdline"), '\0');
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Result<int> start_in_new_session(Spawn& spawn) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; const int source : spawn.streams) {
    posix_spawn_file_actions_adddup2(&actions, source, stream++);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!spawn.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, spawn.directory.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = posix_spawn(&pid, spawn.executable.c_str(), &actions, &attributes,
                                null_terminated(spawn.arguments).data(),
                                null_terminated(spawn.environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return failure_of(error);
  return pid;
}

/// An end of a pipe can ask for a signal to a process group when the other end closes. Both ends
/// ask, since either may close first. Unlike a parent-death signal, this reaches grandchildren.
bool arm(const Pipe& tether, int group) {
  const auto arm_end = [group](const Descriptor& end) {
    return fcntl(end.number(), F_SETOWN, -group) == 0 &&
           fcntl(end.number(), F_SETSIG, SIGKILL) == 0 &&
           fcntl(end.number(), F_SETFL, O_ASYNC) == 0;
  };
  return arm_end(tether.read_end) && arm_end(tether.write_end);
}

}  // namespace

std::vector<ProcessInfo> ancestors(bool (*passed)(const ProcessInfo&)) {
  std::vector<ProcessInfo> found;
  for (int pid = getppid(); const std::optional<Status> status = status_of(pid);) {
    found.push_back({pid, status->started, command_line_of(pid)});
    if (!passed(found.back())) break;
    pid = status->parent;
  }
  return found;
}

ProcessInfo own_process() {
  const int pid = getpid();
  return {pid, status_of(pid).value_or(Status()).started, command_line_of(pid)};
}

bool is_running(int pid, std::uint64_t started) {
  const std::optional<Status> status = status_of(pid);
  return status && status->started == started && !status->is_zombie;
}

bool reads_terminal(int pid) {
  std::error_code unknown;
  const std::string input =
      std::filesystem::read_symlink("/proc/" + std::to_string(pid) + "/fd/0", unknown);
  return input.starts_with("/dev/pts/") || input.starts_with("/dev/tty") || input == "/dev/console";
}

std::string own_executable() {
  // The kernel appends this once an upgrade has replaced the file.
  constexpr std::string_view replaced = " (deleted)";
  std::error_code unknown;
  std::string path = std::filesystem::read_symlink("/proc/self/exe", unknown);
  if (path.ends_with(replaced)) path.resize(path.size() - replaced.size());
  return path;
}

Result<Pipe> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return failure_of(errno);
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

Result<Child> spawn_child(Spawn spawn) {
  Result<Pipe> tether = make_pipe();
  if (!tether) return tether.error();
  const Result<int> pid = start_in_new_session(spawn);
  if (!pid) return pid.error();

  Descriptor exit_notice(static_cast<int>(syscall(SYS_pidfd_open, *pid, 0)));
  if (!exit_notice.is_open() || !arm(*tether, *pid)) {
    const Failure failure = failure_of(errno);
    kill(-*pid, SIGKILL);
    waitpid(*pid, nullptr, 0);
    return failure;
  }
  return Child{*pid, std::move(exit_notice), std::move(*tether)};
}

void disarm(const Pipe& tether) {
  fcntl(tether.read_end.number(), F_SETFL, 0);
  fcntl(tether.write_end.number(), F_SETFL, 0);
}

void keep_spare_memory() {
  constexpr int largest_kept_block = 4 << 20;
  mallopt(M_MMAP_THRESHOLD, largest_kept_block);
  mallopt(M_TRIM_THRESHOLD, 2 * largest_kept_block);
}

}  // namespace autogate::mcp::platform
