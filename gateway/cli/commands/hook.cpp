#include "gateway/clients/hook/hook.hpp"

#include <iostream>

#include "gateway/cli/command.hpp"

namespace autogate::cli {
namespace {

int hook(const Invocation& invocation) {
  const clients::HookReply reply =
      clients::run_hook({.client = *invocation.value("CLIENT"),
                         .config_file = invocation.value("--config").value_or(""),
                         .builtin_tools = invocation.has("--builtin-tools")});
  std::cout << reply.out << std::flush;
  std::cerr << reply.err;
  return reply.status;
}

}  // namespace

Command hook_command() {
  return {"hook",
          "Answer one event of a client's hooks, read from stdin",
          {{.name = "CLIENT",
            .help = "The client",
            .required = true,
            .choices = clients::client_names(clients::Needs::hooks)},
           {.name = "--builtin-tools", .help = "Judge the client's own tools too"}},
          hook};
}

}  // namespace autogate::cli
