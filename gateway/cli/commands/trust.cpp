
#include <iostream>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/parse.hpp>

#include "config/files.hpp"
#include "config/workspace.hpp"
#include "gateway/cli/options.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/routing/pins.hpp"
#include "gateway/store/store.hpp"
#include "policy/diff.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace trusting {
namespace {

void show_change(std::string before, std::string after) {
  // Shown as escapes, the ends of CRLF lines would bury what matters. A lone CR stays visible.
  for (std::string* text : {&before, &after}) boost::replace_all(*text, "\r\n", "\n");
  for (const policy::DiffLine& line : policy::diff_lines(before, after)) {
    std::cout << styled(style_of(line.type),
                        std::string(marker_of(line.type)) + policy::printable_lines(line.text))
              << '\n';
  }
}

/// Unlike an approval, this takes a piped answer too: a script could as well pass `--yes`.
bool ask(std::string_view question) {
  if (stdin_is_terminal()) return confirm(question);
  std::cout << question << " [y/N] " << std::endl;
  std::string answer;
  std::getline(std::cin, answer);
  answer = policy::lower(policy::trim(answer));
  return answer == "y" || answer == "yes";
}

/// Puts what is new to the person, one thing at a time.
class Review {
 public:
  explicit Review(bool accepts_all) : accepts_all_(accepts_all) {}

  void offer(const config::WorkspaceFile& file) {
    const std::string path = policy::printable(file.path);
    if (file.trusted()) {
      std::cout << path << " is trusted as it is.\n";
      return;
    }
    std::cout << styled(Style::bold, path)
              << (file.accepted ? " has changed since you trusted it:\n" : " is new:\n");
    show_change(file.accepted.value_or(""), file.text);
    std::cout << "Once trusted, it can allow calls, launch servers and run hooks, as your own "
                 "settings can.\n";
    if (!accepts("Trust it?")) return;
    config::trust(file);
    std::cout << "Trusted " << path << ", until it changes.\n";
  }

  mcp::Task<> offer_changed_tools(store::Records& records) {
    const std::vector<routing::ChangedTool> changes = co_await routing::changed_tools(records);
    for (const routing::ChangedTool& change : changes) {
      const std::string name = policy::printable(change.server + "'s tool " + change.tool);
      std::cout << styled(Style::bold, name) << " has changed since its first use:\n";
      show_change(policy::pretty_json(boost::json::parse(change.before, {}, deep_)),
                  policy::pretty_json(boost::json::parse(change.after, {}, deep_)));
      if (!accepts("Accept the new definition?")) continue;
      co_await routing::accept_change(records, change);
      std::cout << "Accepted " << name << ".\n";
    }
  }

  [[nodiscard]] int finish() const {
    if (offered_ == 0) std::cout << "There is nothing new to trust.\n";
    if (declined_) throw std::runtime_error("not trusted: that takes y, or --yes");
    return 0;
  }

 private:
  bool accepts(std::string_view question) {
    const bool accepted = accepts_all_ || ask(question);
    ++offered_;
    declined_ |= !accepted;
    return accepted;
  }

  bool accepts_all_;
  int offered_ = 0;
  bool declined_ = false;
  const boost::json::parse_options deep_{.max_depth = 1024};
};

std::vector<config::WorkspaceFile> workspace_files(const config::Overrides& overrides) {
  std::vector<config::WorkspaceFile> files;
  for (const std::string& root : config::workspace_of(overrides)) {
    std::optional<config::WorkspaceFile> file = config::read_workspace_file(root);
    if (file && file->path != config::user_settings_file()) files.push_back(std::move(*file));
  }
  return files;
}

int run(const Invocation& invocation) {
  const config::Overrides overrides = tolerant_overrides(invocation);
  const std::vector<config::WorkspaceFile> files = workspace_files(overrides);
  if (invocation.has("--revoke")) {
    for (const config::WorkspaceFile& file : files) {
      config::distrust(file);
      std::cout << policy::printable(file.path) << " can now only add deny and ask rules.\n";
    }
    return 0;
  }

  store::Store store(*config::load(overrides));
  Review review(invocation.has("--yes"));
  for (const config::WorkspaceFile& file : files) review.offer(file);
  mcp::run_to_end(review.offer_changed_tools(*store.records));
  return review.finish();
}

}  // namespace
}  // namespace trusting

Command trust_command() {
  return {
      .name = "trust",
      .summary = "Show and accept this workspace's settings, and changed tool definitions",
      .parameters = {{.name = "--workspace",
                      .help = "The directory whose settings to trust (default: the current one)",
                      .value = "DIR",
                      .repeats = true},
                     {.name = "--yes", .help = "Accept all that is shown, without asking"},
                     {.name = "--revoke", .help = "Stop trusting the workspace's settings"}},
      .run = trusting::run};
}

}  // namespace autogate::cli
