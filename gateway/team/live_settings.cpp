#include "gateway/team/live_settings.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <map>
#include <mutex>

#include "config/workspace.hpp"
#include "gateway/team/policy_fetch.hpp"
#include "gateway/team/signals.hpp"
#include "mcp/log.hpp"

namespace autogate::team {
namespace {

using Snapshot = std::shared_ptr<const config::Settings>;

constexpr std::chrono::milliseconds file_poll_interval{500};
constexpr std::chrono::milliseconds file_settling_time{100};
// Some clients give a server one second to start.
constexpr std::chrono::milliseconds patience_with_copy{600};
constexpr std::chrono::seconds first_policy_retry{1};

struct FileStamp {
  explicit FileStamp(const std::string& path) {
    std::error_code missing;
    written = std::filesystem::last_write_time(path, missing);
    if (!missing) size = std::filesystem::file_size(path, missing);
  }
  bool operator==(const FileStamp&) const = default;

  std::filesystem::file_time_type written;
  std::optional<std::uintmax_t> size;
};

using FileStamps = std::map<std::string, FileStamp>;

FileStamps stamps_of(const config::Settings& settings) {
  FileStamps stamps;
  for (const std::string& path : settings.team->watched_files) stamps.emplace(path, path);
  return stamps;
}

/// A file that is half saved or moved away, or a pipe that has been read, would deny nothing.
void refuse_emptied_files(const config::Settings& old, const FileStamps& loaded) {
  const std::vector<std::string>& roots = old.policy.places.workspace;
  for (const std::string& path : old.files) {
    std::error_code ignored;
    // A workspace's file comes and goes with its branches.
    if (!std::filesystem::exists(path, ignored) &&
        std::ranges::count(roots, path, config::workspace_settings_path) == 0) {
      throw config::SettingsError(path + " is gone; write {} if that is meant");
    }
    if (std::filesystem::is_fifo(path, ignored)) {
      throw config::SettingsError(path + " is a pipe, and cannot be read again");
    }
    if (FileStamp(path).size == 0 && loaded.at(path).size != 0) {
      throw config::SettingsError(path + " is empty; write {} if that is meant");
    }
  }
}

/// The keys that differ, of those that a process reads only when it starts.
std::string keys_needing_restart(const config::Settings& old, const config::Settings& fresh) {
  std::string keys;
  const auto compare = [&](std::string_view key, auto value_of) {
    if (value_of(old) != value_of(fresh)) keys.append(keys.empty() ? "" : ", ").append(key);
  };
  using config::Settings;
  compare("store", [](const Settings& settings) {
    return std::tie(settings.redis_url, settings.redis_ca_file);
  });
  compare("audit", [](const Settings& settings) {
    const config::Audit& audit = settings.audit;
    return std::tie(audit.path, audit.to_stdout, audit.rotate_bytes, audit.retention_days);
  });
  compare("limits", [](const Settings& settings) {
    const config::Limits& limits = settings.limits;
    return std::tie(limits.message_bytes, limits.depth, limits.pending_calls, limits.idle_session);
  });
  compare("serve", [](const Settings& settings) { return settings.team->serve; });
  return keys;
}

}  // namespace

class LiveSettings::State {
 public:
  explicit State(config::Overrides overrides) : overrides_(std::move(overrides)) {
    Snapshot first = config::load(overrides_);
    if (first->serving && first->team->serve.json_log) log::set_format(log::Format::json);
    adopt(std::move(first), {});
  }

  Snapshot current() const {
    const std::lock_guard lock(mutex_);
    return current_;
  }

  Snapshot of(const std::string& principal, const std::vector<std::string>& claimed) {
    const std::lock_guard lock(mutex_);
    const config::Team& team = *current_->team;
    if (team.groups.empty() && team.principals.empty()) return current_;

    const auto key = claimed.empty() ? groups_of_keys_.find(principal) : groups_of_keys_.end();
    const std::vector<std::string>& groups = key == groups_of_keys_.end() ? claimed : key->second;
    // Keyed by what the settings know of, so that it stays small however many people there are.
    std::string memberships = team.principals.contains(principal) ? principal : "";
    for (const std::string& group : groups) {
      if (team.groups.contains(group)) memberships.append(1, '\0').append(group);
    }
    Snapshot& snapshot = by_memberships_[memberships];
    if (!snapshot) snapshot = config::settings_for(current_, principal, groups);
    return snapshot;
  }

  bool is_stale() const { return stale_; }

  void set_own_url(std::string url) {
    own_url_ = std::move(url);
    publish(current());
  }

  /// False if the policy could not be fetched.
  mcp::Task<bool> refresh_policy(mcp::Clock::duration patience, std::stop_token stop) {
    const Snapshot settings = current();
    if (!settings->team->policy_source) co_return true;
    const auto failure =
        co_await fetch_policy(*settings->team->policy_source, overrides_, patience, stop);
    if (stop.stop_requested()) co_return false;
    const std::string problem = failure ? failure->message : "";
    if (failure && problem != policy_problem_) {
      log::warn(problem + (settings->lockdown.empty() ? "; the last good copy stays in force"
                                                      : "; nothing runs until there is a copy"));
    }
    policy_problem_ = problem;
    if (!failure && stamps_of(*current()) != seen_) reload();
    co_return !failure;
  }

  mcp::Task<> follow(std::function<void()> changed, std::stop_token stop) {
    changed_ = std::move(changed);
    std::vector<mcp::Task<>> duties;
    duties.push_back(handle_signals(
        {SIGHUP}, [this] { reload(); }, stop));
    duties.push_back(follow_files(stop));
    duties.push_back(follow_policy(stop));
    co_await mcp::all_of(std::move(duties));
  }

 private:
  mcp::Task<> follow_files(std::stop_token stop) {
    while (co_await mcp::sleep_for(file_poll_interval, stop)) {
      const FileStamps found = stamps_of(*current());
      // An editor may take a file away before it puts the new one there.
      if (found == seen_ || !co_await mcp::sleep_for(file_settling_time, stop)) continue;
      if (found != seen_ && found == stamps_of(*current())) reload();
    }
  }

  mcp::Task<> follow_policy(std::stop_token stop) {
    std::chrono::seconds retry = first_policy_retry;
    while (!stop.stop_requested()) {
      const Snapshot settings = current();
      const std::optional<config::PolicySource>& source = settings->team->policy_source;
      const bool lacking = !policy_problem_.empty() || !settings->lockdown.empty();
      mcp::Deadline due = mcp::never;
      if (source)
        due = mcp::Clock::now() + std::min(source->refresh, lacking ? retry : source->refresh);

      new_policy_source_.reset();
      if (co_await new_policy_source_.wait(stop, due) == mcp::Wake::stopped) break;
      const bool fetched = co_await refresh_policy(policy_fetch_patience, stop);
      retry = fetched ? first_policy_retry : std::min(retry * 2, std::chrono::seconds(60));
    }
  }

  void reload() {
    const Snapshot old = current();
    seen_ = stamps_of(*old);
    try {
      refuse_emptied_files(*old, loaded_);
      adopt(config::load(overrides_), old->notices);
    } catch (const std::exception& error) {
      stale_ = true;
      log::error(std::string("settings not reloaded; the last good ones stay in force: ") +
                 error.what());
      return;
    }
    const Snapshot fresh = current();
    if (fresh->team->policy_source != old->team->policy_source) new_policy_source_.raise();
    if (!changed_) return;
    changed_();
    log::info("settings reloaded");
    if (const std::string keys = keys_needing_restart(*old, *fresh); !keys.empty()) {
      log::warn("changes to " + keys + " take effect at the next start");
    }
  }

  void adopt(Snapshot fresh, const std::vector<std::string>& known_notices) {
    for (const std::string& notice : fresh->notices) {
      if (std::ranges::count(known_notices, notice) == 0) log::warn(notice);
    }
    // The stamps from before the load, so that a change during it is noticed.
    loaded_ = stamps_of(*fresh);
    for (auto& [path, stamp] : loaded_) {
      if (seen_.contains(path)) stamp = seen_.at(path);
    }
    seen_ = loaded_;
    stale_ = false;
    publish(std::move(fresh));
  }

  void publish(Snapshot fresh) {
    if (fresh->public_url.empty() && !own_url_.empty()) {
      auto linked = std::make_shared<config::Settings>(*fresh);
      linked->public_url = own_url_;
      fresh = std::move(linked);
    }
    const std::lock_guard lock(mutex_);
    for (const config::ApiKey& key : fresh->team->auth.api_keys) {
      groups_of_keys_[key.name] = key.groups;
    }
    by_memberships_.clear();
    current_ = std::move(fresh);
  }

  const config::Overrides overrides_;
  std::string own_url_;
  std::function<void()> changed_;
  FileStamps loaded_;  ///< Of the files in force.
  FileStamps seen_;    ///< Of those last tried.
  std::string policy_problem_;
  mcp::Signal new_policy_source_;
  std::atomic<bool> stale_ = false;

  mutable std::mutex mutex_;
  Snapshot current_;
  std::map<std::string, Snapshot> by_memberships_;
  /// A revoked key's stay, so that its calls under way keep their groups' restrictions.
  std::map<std::string, std::vector<std::string>> groups_of_keys_;
};

LiveSettings::LiveSettings(config::Overrides overrides)
    : state_(std::make_unique<State>(std::move(overrides))) {}

LiveSettings::~LiveSettings() = default;

Snapshot LiveSettings::current() const { return state_->current(); }

Snapshot LiveSettings::of(const std::string& principal,
                          const std::vector<std::string>& groups) const {
  return state_->of(principal, groups);
}

void LiveSettings::set_own_url(std::string url) { state_->set_own_url(std::move(url)); }

bool LiveSettings::is_stale() const { return state_->is_stale(); }

mcp::Task<> LiveSettings::prepare() {
  const mcp::Clock::duration patience =
      current()->lockdown.empty() ? patience_with_copy : policy_fetch_patience;
  co_await state_->refresh_policy(patience, std::stop_token());
}

mcp::Task<> LiveSettings::follow(std::function<void()> changed, std::stop_token stop) {
  return state_->follow(std::move(changed), std::move(stop));
}

}  // namespace autogate::team
