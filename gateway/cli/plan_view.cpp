#include "gateway/cli/plan_view.hpp"

#include <filesystem>
#include <iostream>

#include "gateway/cli/terminal.hpp"
#include "policy/diff.hpp"
#include "policy/review/redaction.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

void show_diff_line(const policy::DiffLine& line) {
  std::string_view text = line.text;
  if (text.ends_with('\r')) text.remove_suffix(1);
  std::cout << styled(style_of(line.type, Style::dim),
                      std::string(marker_of(line.type)) +
                          policy::printable_lines(policy::redact(text)))
            << '\n';
}

}  // namespace

std::vector<Parameter> install_parameters() {
  return {{.name = "CLIENT",
           .help = "The client",
           .required = true,
           .choices = clients::client_names(clients::Needs::nothing)},
          {.name = "--builtin-tools", .help = "Have the hooks judge the client's own tools too"},
          {.name = "--shared", .help = "Also change files that git tracks"},
          {.name = "--dry-run", .help = "Show the changes, and make none"},
          {.name = "--yes", .help = "Answer yes to every question"}};
}

clients::InstallOptions install_options(const Invocation& invocation) {
  const std::optional<std::string> settings = invocation.value("--config");
  return {.directory = std::filesystem::current_path(),
          .config_file = settings ? std::filesystem::absolute(*settings).lexically_normal() : "",
          .builtin_tools = invocation.has("--builtin-tools"),
          .shared = invocation.has("--shared")};
}

void show_change(const clients::FileChange& change) {
  const std::string_view fate = !change.before ? " (new)" : !change.after ? " (to be removed)" : "";
  std::cout << styled(Style::bold, policy::printable(change.path)) << fate << '\n';
  for (const policy::DiffLine& line :
       policy::diff_lines(change.before.value_or(""), change.after.value_or(""), 2)) {
    show_diff_line(line);
  }
  std::cout << '\n';
}

void show_finding(const clients::Finding& finding) {
  std::cout << styled(Style::yellow, "! ") << policy::printable(policy::redact(finding.problem))
            << "\n  Fix: " << policy::printable(finding.fix) << '\n';
}

bool offer_plan(const clients::Plan& plan, const Invocation& invocation) {
  for (const clients::FileChange& change : plan.changes) show_change(change);
  for (const std::string& note : plan.notes) std::cout << policy::printable(note) << '\n';
  for (const clients::Finding& finding : plan.left_undone) show_finding(finding);
  if (plan.changes.empty()) std::cout << "Nothing to change.\n";
  if (invocation.has("--dry-run")) return true;

  if (!plan.changes.empty() && !invocation.has("--yes")) {
    if (!stdin_is_terminal())
      throw std::runtime_error("nothing was changed: there is no terminal to ask on, so add --yes");
    if (!confirm("Make these changes?")) return false;
  }
  clients::carry_out(plan);
  if (!plan.changes.empty()) std::cout << "Done. Restart the client for it to take effect.\n";
  return true;
}

}  // namespace autogate::cli
