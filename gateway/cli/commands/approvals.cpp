#include <iostream>

#include "gateway/cli/options.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/store/store.hpp"
#include "gateway/store/times.hpp"
#include "gateway/team/console/call_view.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

std::string approvals_table(const std::vector<store::Approval>& pending) {
  if (pending.empty()) return "No call is waiting for approval.\n";
  std::vector<std::vector<std::string>> rows;
  rows.reserve(pending.size());
  for (const store::Approval& approval : pending) {
    rows.push_back({approval.id, rough_duration(store::time_now() - approval.created),
                    team::tool_label(approval.server, approval.tool),
                    shortened(team::gist_of_arguments(approval.arguments), 50),
                    shortened(policy::printable(approval.reason), 60)});
  }
  return table({"ID", "AGE", "TOOL", "CALL", "WHY"}, std::move(rows)) +
         "\n`autogate approve ID` shows a call in full and asks for your answer.\n";
}

mcp::Task<> print_approvals(store::Approvals& approvals, bool as_json) {
  const std::vector<store::Approval> pending = co_await approvals.pending();
  std::cout << (as_json ? store::to_listing(pending) + '\n' : approvals_table(pending));
}

int run_approvals(const Invocation& invocation) {
  store::Store store(*tolerant_settings(invocation));
  mcp::run_to_end(print_approvals(store.approvals, invocation.has("--json")));
  return 0;
}

}  // namespace

Command approvals_command() {
  return {.name = "approvals",
          .summary = "List the calls that are waiting for a person",
          .parameters = {{.name = "--json", .help = "Print them as JSON"}},
          .run = run_approvals};
}

}  // namespace autogate::cli
