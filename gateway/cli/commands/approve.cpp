#include "gateway/cli/interruptible.hpp"
#include "gateway/cli/options.hpp"
#include "gateway/cli/question.hpp"
#include "gateway/store/store.hpp"
#include "mcp/await_value.hpp"

namespace autogate::cli {
namespace {

int run_approve(const Invocation& invocation) {
  store::Store store(*tolerant_settings(invocation));
  if (const std::optional<std::string> id = invocation.value("ID")) {
    return mcp::await_value(approve_one(store.approvals, *id)) ? 0 : 1;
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
