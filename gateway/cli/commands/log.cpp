#include <iostream>
#include <ranges>
#include <thread>

#include "gateway/cli/log_report.hpp"
#include "gateway/cli/options.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/store/store.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

constexpr std::size_t usual_log_lines = 50;

store::AuditFilter log_filter(const Invocation& invocation) {
  const std::optional<std::string> stage = invocation.value("--stage");
  if (stage && !policy::stage_named(*stage)) {
    throw std::runtime_error("there is no stage " + *stage + "; `--summary` shows those in use");
  }
  store::AuditFilter filter;
  for (const store::AuditFilter::Field& field : store::AuditFilter::fields) {
    if (const auto value = invocation.value("--" + std::string(field.name))) {
      filter.require(field, *value);
    }
  }
  if (const auto since = invocation.value("--since")) filter.require_since(since_option(*since));
  filter.require_words(policy::join(invocation.values("WORD"), " "));
  return filter;
}

int run_log(const Invocation& invocation) {
  const std::string path = store::audit_path(*tolerant_settings(invocation));
  store::AuditFollower follower(path, log_filter(invocation));
  if (invocation.has("--summary")) {
    std::cout << log_summary(follower);
    return 0;
  }

  const bool as_json = invocation.has("--json");
  const bool in_detail = invocation.has("--call");
  const std::size_t width = terminal_width().value_or(SIZE_MAX);
  bool any = false;
  const auto print = [&](const store::AuditLine& line) {
    if (as_json) {
      std::cout << line.whole << '\n';
    } else {
      std::cout << (in_detail ? log_details(line) : log_entry(line, width)) << '\n';
    }
    // Whoever was reading, such as `head`, has seen enough.
    if (!std::cout) std::_Exit(errno == EPIPE ? 0 : 1);
    any = true;
  };
  if (invocation.has("--all") || (invocation.has("--since") && !invocation.has("--limit"))) {
    follower.read_on(print);
  } else {
    const auto newest = follower.skip_to_end(count_option(invocation, "--limit", usual_log_lines));
    for (const auto& line : std::views::reverse(newest)) print(*store::AuditLine::scan(line));
  }
  while (invocation.has("--follow") && std::cout.flush()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    follower.read_on(print);
  }
  if (!any) std::cerr << "No decisions match in " << path << ".\n";
  return 0;
}

}  // namespace

Command log_command() {
  return {
      .name = "log",
      .summary = "Read, filter, follow or summarise the audit log",
      .parameters =
          {{.name = "WORD", .help = "Only decisions that hold each word", .repeats = true},
           {.name = "--decision",
            .help = "Only this decision",
            .value = "DECISION",
            .choices = {"allow", "refuse"}},
           {.name = "--stage", .help = "Only what this step settled", .value = "STAGE"},
           {.name = "--server", .help = "Only calls to this server", .value = "NAME"},
           {.name = "--tool", .help = "Only calls of this tool", .value = "NAME"},
           {.name = "--principal", .help = "Only this principal's calls", .value = "NAME"},
           {.name = "--conversation", .help = "Only this conversation's calls", .value = "ID"},
           {.name = "--call", .help = "One call in full, with its outcome", .value = "ID"},
           {.name = "--since", .help = "All since 30m, 12h, 7d or a date in UTC", .value = "WHEN"},
           {.name = "--limit", .help = "The newest so many (default: 50)", .value = "N"},
           {.name = "--all", .help = "All that match"},
           {.name = "--follow", .help = "Go on printing new decisions"},
           {.name = "--summary", .help = "Count who settled what"},
           {.name = "--json", .help = "Print the log's own lines"}},
      .run = run_log};
}

}  // namespace autogate::cli
