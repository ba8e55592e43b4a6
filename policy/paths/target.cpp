#include "policy/paths/target.hpp"

#include <optional>
#include <utility>

#include "policy/path.hpp"
#include "policy/paths/sensitive.hpp"
#include "policy/text.hpp"

namespace autogate::policy::paths {
namespace {

constexpr std::size_t most_paths_resolved = 10'000;
constexpr std::size_t most_entries_seen = 100'000;

}  // namespace

std::string Target::shown() const { return shorten(known() ? written : effect.target, 200); }

Target Disk::locate(Effect effect, Target::Certainty doubt) {
  const std::string path = path_from(places_.start_directory, effect.target);
  const auto certainty = effect.known ? Target::Certainty::known : doubt;
  Target target{.effect = std::move(effect), .certainty = certainty, .written = normal_path(path)};
  if (!follow_symlinks(path, target)) target.certainty = Target::Certainty::unknown;
  return target;
}

bool Disk::follow_symlinks(const std::string& path, Target& target) {
  if (++paths_resolved_ > most_paths_resolved) return false;
  std::optional<std::string> real = files_.resolve(path);
  if (!real) return false;
  // The kernel follows a link before the `..` after it; many servers drop both first.
  if (path.find("/..") != std::string::npos) {
    std::optional<std::string> other = files_.resolve(target.written);
    if (!other) return false;
    if (other != real) target.redirected.push_back(std::move(*other));
  }
  if (*real != target.written || !target.redirected.empty()) {
    target.redirected.push_back(std::move(*real));
  }
  return true;
}

bool Disk::in_workspace(const std::string& real_path) const {
  return std::ranges::any_of(places_.workspace,
                             [&](const std::string& root) { return is_within(root, real_path); });
}

bool Disk::in_workspace(const Target& target) const {
  return target.each_real_path([this](const std::string& path) { return in_workspace(path); });
}

bool Disk::is_protected(const Target& target) const {
  return target.any_path(
      [this](const std::string& path) { return paths::is_protected(path, places_); });
}

bool Disk::may_look_at(std::size_t entries) {
  entries_seen_ += entries;
  return entries_seen_ <= most_entries_seen;
}

}  // namespace autogate::policy::paths
