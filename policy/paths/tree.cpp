#include "policy/paths/tree.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <set>
#include <vector>

#include "policy/path.hpp"
#include "policy/paths/repository.hpp"
#include "policy/text.hpp"

namespace autogate::policy::paths {
namespace {

using Reach = Effect::Reach;

constexpr int deepest_directory = 256;

/// From the weakest to the strongest.
constexpr auto ignore_files =
    std::to_array<std::string_view>({".gitignore", ".ignore", ".rgignore"});

bool fits_any(const std::vector<std::string>& patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return name_fits(pattern, name); });
}

/// Its steps return whether the walk goes on.
class TreeWalk {
 public:
  TreeWalk(const Effect& effect, const TreeSearch& search, Disk& disk)
      : effect_(effect), search_(search), disk_(disk), files_(disk.files()) {}

  TreeFind from(const std::string& root) {
    if (!search_.enters(root)) return {};
    if (effect_.reach == Reach::tracked_tree && go_through_index(root)) return find_;
    if (obeys_ignore_files()) obey_ignore_files_above(root);
    descend(root, 0);
    return find_;
  }

 private:
  /// False if the index does not tell; then any file may be tracked.
  bool go_through_index(const std::string& root) {
    const std::optional<std::string> top = repository_top(root, files_);
    const auto tracked = top ? tracked_files(*top, files_) : std::nullopt;
    if (!tracked) return false;
    for (const std::string& name : *tracked) {
      const std::string path = path_from(*top, name);
      if (is_within(root, path) && !offer(path)) break;
    }
    return true;
  }

  void obey_ignore_files_above(const std::string& root) {
    const std::optional<std::string> top = repository_top(root, files_);
    in_repository_ = top.has_value();
    if (!top) return;
    std::string directory = *top;
    for (const std::string_view name : split(std::string_view(root).substr(top->size()), '/')) {
      for (const std::string_view file : ignore_files) obey(directory, file);
      directory = path_from(directory, name);
    }
  }

  void obey(const std::string& directory, std::string_view file) {
    if (file == ".gitignore" && !in_repository_) return;
    const std::optional<std::string> text = files_.read(path_from(directory, file));
    if (text) std::ranges::move(read_ignore_lines(*text, directory), std::back_inserter(ignored_));
  }

  bool descend(const std::string& directory, int depth) {
    const auto entries = files_.list(directory);
    if (!entries) return true;
    if (depth > deepest_directory || !disk_.may_look_at(entries->size() + 1)) {
      find_.outcome = TreeFind::Outcome::too_large;
      return false;
    }
    const auto inherited = static_cast<std::ptrdiff_t>(ignored_.size());
    if (obeys_ignore_files()) {
      for (const std::string_view file : ignore_files) {
        if (std::ranges::count(*entries, file, &FileSystem::Entry::name) > 0) obey(directory, file);
      }
    }
    const bool goes_on = std::ranges::all_of(*entries, [&](const FileSystem::Entry& entry) {
      return visit(path_from(directory, entry.name), entry.type, depth);
    });
    ignored_.erase(ignored_.begin() + inherited, ignored_.end());
    return goes_on;
  }

  bool visit(const std::string& path, FileSystem::Type type, int depth) {
    if (type == FileSystem::Type::directory) {
      if (fits_any(effect_.skipped_directories, last_name(path))) return true;
      return !search_.enters(path) || is_passed_over(path, true) || descend(path, depth + 1);
    }
    if (type == FileSystem::Type::symlink && effect_.access == Effect::Access::read) {
      return effect_.reach != Reach::linked_tree || follow(path, depth);
    }
    return offer(path);
  }

  bool follow(const std::string& link, int depth) {
    const std::optional<std::string> real = files_.resolve(link);
    if (!real) {
      find_ = {TreeFind::Outcome::found, link};
      return false;
    }
    if (!offer(link) || !offer(*real, last_name(link))) return false;
    const bool is_new = followed_.insert(*real).second;
    return !is_new || !search_.enters(*real) || descend(*real, depth + 1);
  }

  bool offer(const std::string& file) { return offer(file, last_name(file)); }

  bool offer(const std::string& file, std::string_view name) {
    if (!effect_.names.empty() && !fits_any(effect_.names, name)) return true;
    // A file that `rg --glob` picks is searched even if it is hidden or ignored.
    if (!search_.wants(file) || (effect_.names.empty() && is_passed_over(file, false))) return true;
    find_ = {TreeFind::Outcome::found, file};
    return false;
  }

  [[nodiscard]] bool is_passed_over(const std::string& path, bool is_directory) const {
    if (!obeys_ignore_files() || fits_any(effect_.names, last_name(path))) {
      return false;
    }
    const auto last = std::find_if(ignored_.rbegin(), ignored_.rend(), [&](const IgnoreLine& line) {
      return (is_directory || !line.directories_only) && line.glob.matches(path);
    });
    if (last != ignored_.rend()) return !last->keeps;
    return effect_.reach == Reach::visible_tree && last_name(path).starts_with('.');
  }

  [[nodiscard]] bool obeys_ignore_files() const {
    return effect_.reach == Reach::visible_tree || effect_.reach == Reach::unignored_tree;
  }

  const Effect& effect_;
  const TreeSearch& search_;
  Disk& disk_;
  const FileSystem& files_;
  bool in_repository_ = false;
  std::vector<IgnoreLine> ignored_;
  std::set<std::string> followed_;
  TreeFind find_;
};

}  // namespace

TreeFind search_tree(const std::string& root, const Effect& effect, const TreeSearch& search,
                     Disk& disk) {
  return TreeWalk(effect, search, disk).from(root);
}

}  // namespace autogate::policy::paths
