#include "gateway/cli/plan_view.hpp"

namespace autogate::cli {
namespace {

int uninstall(const Invocation& invocation) {
  const clients::Client& client = clients::client_named(*invocation.value("CLIENT"));
  const clients::Plan plan = clients::plan_uninstall(client, install_options(invocation));
  return offer_plan(plan, invocation) && plan.left_undone.empty() ? 0 : 1;
}

}  // namespace

Command uninstall_command() {
  return {"uninstall", "Take autogate out of a client's configs", install_parameters(), uninstall};
}

}  // namespace autogate::cli
