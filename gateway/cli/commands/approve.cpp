#include "gateway/cli/interruptible.hpp"
#include "gateway/cli/question.hpp"
#include "gateway/cli/tolerant_settings.hpp"
#include "gateway/store/store.hpp"

namespace autogate::cli {
namespace {

mcp::Task<> approve_by_id(store::Approvals& approvals, std::string id, bool& answered) {
  answered = co_await approve_one(approvals, std::move(id));
}

int run_approve(const Invocation& invocation) {
  store::Store store(*tolerant_settings(invocation));
  if (const std::optional<std::string> id = invocation.value("ID")) {
    bool answered = false;
    mcp::run_to_end(approve_by_id(store.approvals, *id, answered));
    return answered ? 0 : 1;
  }
  run_until_interrupted(
      [&store](std::stop_token stop) { return approve_all(store.approvals, stop); });
  return 0;
}

}  // namespace

Command approve_command() {
  return {
      .name = "approve",
      .summary = "Answer a pending approval, or wait for them and answer each as it comes",
      .parameters = {{.name = "ID", .help = "The approval, from a refusal or from `approvals`"}},
      .run = run_approve};
}

}  // namespace autogate::cli
