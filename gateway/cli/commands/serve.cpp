#include "gateway/team/serve.hpp"

#include "gateway/cli/command.hpp"

namespace autogate::cli {

Command serve_command() {
  return {.name = "serve",
          .summary = "Gate every server in the settings, over HTTP",
          .parameters = policy_options({{.name = "--listen",
                                         .help = "The address (default: 127.0.0.1:8740)",
                                         .value = "HOST:PORT"}}),
          .run = [](const Invocation& invocation) {
            team::serve(invocation.overrides(), invocation.value("--listen"));
            return 0;
          }};
}

}  // namespace autogate::cli
