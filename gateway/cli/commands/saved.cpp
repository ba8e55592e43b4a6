#include <iostream>

#include "gateway/cli/command.hpp"
#include "gateway/cli/options.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/gate/saved_rules.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

mcp::Task<> show_saved_rules(std::shared_ptr<const config::Settings> settings,
                             std::optional<std::string> to_forget) {
  const store::Store store(*settings);
  const auto all = co_await gate::list_saved_rules(*store.records, *settings);
  if (to_forget) {
    if (std::ranges::count(all, *to_forget, &gate::SavedRules::tool) == 0) {
      throw std::runtime_error("no rule is saved for " + *to_forget + " in this workspace");
    }
    co_await gate::forget_saved_rules(*store.records, *settings, *to_forget);
    std::cout << "Forgot the rules for " << *to_forget << ".\n";
    co_return;
  }

  std::vector<std::vector<std::string>> rows;
  for (const gate::SavedRules& saved : all) {
    for (const std::string& rule : saved.rules)
      rows.push_back({saved.tool, policy::printable(rule)});
  }
  std::cout << (rows.empty() ? "No rule is saved for this workspace.\n"
                             : table({"TOOL", "RULE"}, std::move(rows)));
}

int run_saved(const Invocation& invocation) {
  mcp::run_to_end(show_saved_rules(tolerant_settings(invocation), invocation.value("--forget")));
  return 0;
}

}  // namespace

Command saved_command() {
  return {.name = "saved",
          .summary = "List or forget the rules that \"always allow\" has saved for a workspace",
          .parameters = {{.name = "--workspace",
                          .help = "The workspace (default: the current directory)",
                          .value = "DIR"},
                         {.name = "--forget", .help = "Forget this tool's rules", .value = "TOOL"}},
          .run = run_saved};
}

}  // namespace autogate::cli
