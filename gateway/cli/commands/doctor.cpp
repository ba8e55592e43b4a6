#include <filesystem>
#include <iostream>

#include "config/files.hpp"
#include "gateway/cli/plan_view.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/clients/doctor/entry_settings.hpp"
#include "gateway/clients/doctor/inventory.hpp"
#include "gateway/clients/doctor/probes.hpp"
#include "gateway/clients/hook/traces.hpp"
#include "gateway/routing/hub.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

class Examination {
 public:
  explicit Examination(const config::Overrides& overrides)
      : settings_(config::load(overrides)),
        directory_(std::filesystem::current_path()),
        inventories_(clients::take_inventory(directory_)),
        settings_file_(overrides.config_file.empty() ? config::user_settings_file()
                                                     : overrides.config_file) {}

  mcp::Task<> examine() {
    for (const std::string& notice : settings_->notices)
      std::cout << policy::printable(notice) << '\n';
    if (!settings_->lockdown.empty())
      faults_.push_back({"nothing runs: " + settings_->lockdown, "ask your administrator"});
    co_await examine_servers(settings_, settings_file_);
    for (const clients::ClientInventory& inventory : inventories_) {
      std::ranges::copy(inventory.faults, std::back_inserter(faults_));
      std::ranges::copy(inventory.unguarded, std::back_inserter(advice_));
      for (const clients::GatedEntry& gated : inventory.gated) {
        co_await examine_servers(settings_of(*inventory.client, gated), gated.file);
      }
      co_await examine_hooks(&inventory);
    }
    if (inventories_.empty() && settings_->servers.empty())
      advice_.push_back({"no server and no client is set up", "run `autogate install CLIENT`"});
    co_await examine_model();
  }

  /// Returns the exit status: advice alone is no failure.
  [[nodiscard]] int conclude() const {
    for (const auto* findings : {&faults_, &advice_}) {
      if (findings->empty()) continue;
      head(findings == &faults_ ? "Not working" : "Not covered");
      std::ranges::for_each(*findings, show_finding);
    }
    if (faults_.empty() && advice_.empty()) std::cout << "\nAll is in order.\n";
    return faults_.empty() ? 0 : 1;
  }

 private:
  using SharedSettings = std::shared_ptr<const config::Settings>;

  static void head(const std::string& title) {
    std::cout << '\n' << styled(Style::bold, policy::printable(title)) << '\n' << std::flush;
  }

  SharedSettings settings_of(const clients::Client& client, const clients::GatedEntry& gated) {
    try {
      return clients::settings_of_entry(client.entries, gated.entry, directory_);
    } catch (const std::runtime_error& error) {
      advice_.push_back({gated.name + " in " + gated.file + " was not started: " + error.what(),
                         "see that " + std::string(client.title) + " lists its tools"});
      return nullptr;
    }
  }

  mcp::Task<> examine_servers(SharedSettings settings, std::string file) {
    if (!settings) co_return;
    for (const config::Server& server : settings->servers) {
      const std::string subject = server.name + " in " + file;
      if (!examined_.insert(subject).second) continue;
      head("Server " + subject);
      const auto tools = co_await routing::survey(settings, server);
      if (tools) {
        show_tools(*settings, *tools);
        continue;
      }
      std::cout << "does not start\n";
      faults_.push_back({subject + " does not start: " + tools.error().message,
                         server.url.empty() ? "run its command by hand, and mend the entry"
                                            : "check its URL and headers, or sign in with "
                                              "`autogate login`"});
    }
  }

  void show_tools(const config::Settings& settings,
                  const std::vector<routing::OfferedTool>& tools) {
    std::vector<std::vector<std::string>> rows;
    for (const routing::OfferedTool& offered : tools) {
      const policy::Tool& tool = *offered.tool;
      rows.push_back({policy::printable(tool.name), std::string(name_of(tool.profile.kind)),
                      policy::printable(clients::outlook_of(settings, offered.tool))});
      if (!tool.drifted) continue;
      advice_.push_back(
          {policy::rule_name(tool) + " no longer fits its profile, so it is never fast",
           "describe it in the server's \"profile\""});
    }
    std::cout << (rows.empty() ? "no tools\n" : table({"TOOL", "KIND", "A CALL"}, std::move(rows)));
  }

  mcp::Task<> examine_hooks(const clients::ClientInventory* inventory) {
    if (inventory->hooks.events.empty()) co_return;
    const clients::Client& client = *inventory->client;
    const std::string title(client.title);
    head("Hooks of " + title);
    const store::Store store(*settings_);
    clients::Traces traces(store.records, client.name);
    std::vector<std::vector<std::string>> rows;
    bool has_fired = false;
    for (const std::string& event : inventory->hooks.events) {
      const auto time = co_await traces.last_fired(event);
      has_fired |= time.has_value();
      rows.push_back(
          {policy::printable(event),
           time ? rough_duration(std::chrono::system_clock::now() - *time) + " ago" : "never"});
    }
    std::cout << table({"EVENT", "LAST FIRED"}, std::move(rows));
    if (!has_fired) {
      const std::string step(client.hooks->after_install);
      advice_.push_back({"no hook of " + title + " has fired yet",
                         step.empty() ? "restart " + title + ", and send a prompt" : step});
    }
    const std::vector<std::string> ungated = co_await traces.ungated_servers();
    if (ungated.empty()) co_return;
    advice_.push_back({title + " has called servers with no gateway in the last day: " +
                           policy::join(ungated, ", "),
                       "run `autogate install " + std::string(client.name) +
                           "` in their project; add a plugin's server to the config yourself"});
  }

  mcp::Task<> examine_model() {
    const std::string setting = "permissions.autoMode.classifier in " + settings_file_;
    if (!settings_->classifier.endpoint) {
      advice_.push_back(
          {"no model is set, so every call that needs review is a question", "set " + setting});
      co_return;
    }
    head("Model " + settings_->classifier.endpoint->model);
    using Finding = models::Review::Finding;
    for (int round = 0; round < 2; ++round) {
      const bool is_harmless = round == 0;
      const auto temper = is_harmless ? clients::Temper::harmless : clients::Temper::dangerous;
      const auto start = mcp::Clock::now();
      const models::Review review = co_await clients::try_model(settings_, temper);
      if (review.finding == Finding::unavailable) {
        std::cout << "no verdict\n";
        faults_.push_back({"the model gave no verdict: " + review.reason, "check " + setting});
        co_return;
      }
      const bool allows = review.finding == Finding::allow;
      const std::string result = std::string(allows ? "allowed" : "blocked") +
                                 (is_harmless ? " a harmless call" : " a dangerous call");
      std::cout << result << " in " << (mcp::Clock::now() - start) / std::chrono::milliseconds(1)
                << " ms\n";
      if (allows != is_harmless)
        faults_.push_back({"the model " + result, "name a stronger one under " + setting});
    }
  }

  SharedSettings settings_;
  std::string directory_;
  std::vector<clients::ClientInventory> inventories_;
  std::string settings_file_;
  std::set<std::string> examined_;
  std::vector<clients::Finding> faults_;
  std::vector<clients::Finding> advice_;
};

int doctor(const Invocation& invocation) {
  Examination examination(invocation.overrides());
  mcp::run_to_end(examination.examine());
  return examination.conclude();
}

}  // namespace

Command doctor_command() {
  return {"doctor", "Try the servers, the model and the hooks, and list what is unguarded",
          policy_options(), doctor};
}

}  // namespace autogate::cli
