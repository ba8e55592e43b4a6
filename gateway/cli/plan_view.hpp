#pragma once

#include "gateway/cli/command.hpp"
#include "gateway/clients/install/plan.hpp"

// What `install`, `uninstall` and `doctor` share.
namespace autogate::cli {

[[nodiscard]] std::vector<Parameter> install_parameters();
[[nodiscard]] clients::InstallOptions install_options(const Invocation& invocation);

void show_change(const clients::FileChange& change);
void show_finding(const clients::Finding& finding);

/// Shows the plan and, given a yes, carries it out. False if the user said no.
[[nodiscard]] bool offer_plan(const clients::Plan& plan, const Invocation& invocation);

}  // namespace autogate::cli
