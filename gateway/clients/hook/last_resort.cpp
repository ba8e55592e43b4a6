#include "gateway/clients/hook/last_resort.hpp"

#include <array>
#include <csignal>
#include <string_view>
#include <utility>

#include <unistd.h>

namespace autogate::clients {
namespace {

volatile std::sig_atomic_t failure_status = 0;

void exit_on_signal(int signal) {
  constexpr std::string_view late = "Not run: autogate did not decide within its deadline.\n";
  constexpr std::string_view ended =
      "Not run: autogate crashed or was stopped before it decided.\n";
  const std::string_view message = signal == SIGALRM ? late : ended;
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message.data(), message.size());
  ::_exit(failure_status);
}

}  // namespace

void on_fatal_failure_exit_with(int status) {
  const bool is_armed = failure_status != 0;
  failure_status = status;
  if (is_armed) return;

  // The crash may be an overflow of the ordinary stack.
  static std::array<char, std::size_t{64} << 10U> spare_stack;
  stack_t stack{};
  stack.ss_sp = spare_stack.data();
  stack.ss_size = spare_stack.size();
  ::sigaltstack(&stack, nullptr);

  struct sigaction action {};
  action.sa_handler = exit_on_signal;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP, SIGSYS,
                           SIGXCPU, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    ::sigaction(signal, &action, nullptr);
  }
  ::alarm(hook_deadline.count());
}

}  // namespace autogate::clients
