#include "policy/shell/globs.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include <fnmatch.h>

#include "policy/path.hpp"
#include "policy/paths/repository.hpp"
#include "policy/shell/vocabulary.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::size_t longest_pattern = 1024;
constexpr std::size_t cost_of_listing = 512;
constexpr std::size_t cost_of_entry = 16;
constexpr std::size_t most_entries_surveyed = 50'000;

bool name_matches(const std::string& pattern, const std::string& name, int flags) {
  // Whether `?` or `[é]` takes a byte or a character is up to the shell's locale.
  const bool is_wide = std::ranges::any_of(name, [](char c) { return (c & 0x80) != 0; });
  // The C library and the shells read a `[` differently when it is not a plain set.
  const bool is_odd = has_listed_text(pattern, "[^ [. [=");
  if (is_odd || (is_wide && has_any_of(pattern, "?["))) {
    const std::string start = pattern.substr(0, pattern.find_first_of("?[")) + "*";
    return fnmatch(start.c_str(), name.c_str(), flags) == 0;
  }
  return fnmatch(pattern.c_str(), name.c_str(), flags) == 0;
}

/// Each name in the paths that git tracks, so that a survey can pass over `node_modules`.
std::optional<std::unordered_set<std::string>> tracked_names(Walker& walker,
                                                             const std::string& root) {
  const std::optional<std::string> real = walker.files.resolve(root);
  const auto top = real ? paths::repository_top(*real, walker.files) : std::nullopt;
  const auto files = top ? paths::tracked_files(*top, walker.files) : std::nullopt;
  if (!files || !walker.spend(files->size() * cost_of_entry)) return std::nullopt;
  std::unordered_set<std::string> names;
  for (std::string_view path : *files) {
    while (!path.empty()) names.emplace(take_until(path, '/'));
  }
  return names;
}

class Globber {
 public:
  Globber(Walker& walker, std::vector<std::string>& matches) : walker_(walker), matches_(matches) {}

  /// `reached` is empty or ends in a slash.
  void match(std::string_view base, const std::string& reached, std::string_view pattern) {
    const std::string_view whole = pattern;
    const bool last = !has_text(pattern, "/");
    const std::string segment(take_until(pattern, '/'));
    if (!walker_.spend(reached.size() + segment.size())) return;
    if (!is_glob(segment) && !last) return match(base, reached + unescaped(segment) + "/", pattern);

    auto entries = walker_.files.list(path_from(base, reached));
    if (!entries || !walker_.spend(cost_of_listing + entries->size() * cost_of_entry)) return;
    if (segment.empty()) return matches_.push_back(reached);
    // Dash and older versions of bash match these too.
    for (const char* dots : {".", ".."}) entries->push_back({dots, FileSystem::Type::other});
    // Zsh, and bash with `globstar`, go down any number of directories.
    const bool deep = segment == "**" && !last;
    if (deep) match(base, reached, pattern);
    for (const FileSystem::Entry& entry : *entries) {
      if (!name_matches(segment, entry.name, FNM_PERIOD)) continue;
      if (last) {
        matches_.push_back(reached + entry.name);
      } else if (entry.type != FileSystem::Type::file) {
        const bool again = deep && entry.type == FileSystem::Type::directory;
        match(base, reached + entry.name + "/", again ? whole : pattern);
      }
    }
  }

 private:
  Walker& walker_;
  std::vector<std::string>& matches_;
};

}  // namespace

std::vector<std::string> absolute_paths(const State& state, std::string_view path) {
  if (path.starts_with('/')) return {std::string(path)};
  std::vector<std::string> paths;
  for (const std::string& directory : state.directories()) {
    paths.push_back(path == "." ? directory : path_from(directory, path));
  }
  return paths;
}

bool is_glob(std::string_view pattern) {
  bool opened = false;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '*' || c == '?' || (c == ']' && opened)) return true;
    opened |= c == '[';
    if (c == '\\') ++at;
  }
  return false;
}

std::vector<std::string> glob_matches(Walker& walker, const State& state,
                                      std::string_view pattern) {
  std::vector<std::string> matches;
  Globber globber(walker, matches);
  if (pattern.size() > longest_pattern) {
    walker.require(false);
  } else if (pattern.starts_with('/')) {
    globber.match("/", "/", pattern.substr(1));
  } else {
    for (const std::string& directory : state.directories()) globber.match(directory, "", pattern);
  }
  std::ranges::sort(matches);
  matches.erase(std::unique(matches.begin(), matches.end()), matches.end());
  return matches;
}

Survey survey_tree(Walker& walker, std::vector<std::string> roots, const Found& found,
                   bool splits) {
  const std::string_view awkward = splits ? "\n\t '\"\\*?[" : "\n";
  std::vector<std::pair<std::string, bool>> pending;
  pending.reserve(roots.size());
  const auto tracked = found.reach == Effect::Reach::tracked_tree && roots.size() == 1
                           ? tracked_names(walker, roots[0])
                           : std::nullopt;
  for (std::string& root : roots) pending.emplace_back(std::move(root), true);
  Survey survey{.names_are_plain = std::ranges::none_of(found.roots, [&](const std::string& root) {
                  return has_any_of(root, awkward);
                })};
  for (std::size_t seen = 0; !pending.empty() && survey.names_are_plain;) {
    const auto [directory, plain_so_far] = std::move(pending.back());
    pending.pop_back();
    const auto entries = walker.files.list(directory);
    if (!entries) continue;
    seen += entries->size();
    if (seen > most_entries_surveyed || !walker.spend(entries->size() * cost_of_entry)) {
      return {.names_are_plain = false};
    }
    for (const FileSystem::Entry& entry : *entries) {
      if (tracked && !tracked->contains(entry.name)) continue;
      const bool plain =
          plain_so_far && !entry.name.starts_with('-') && !has_any_of(entry.name, awkward);
      if (entry.type == FileSystem::Type::directory && entry.name != ".git") {
        pending.emplace_back(path_from(directory, entry.name), plain);
      }
      const auto fits = [&](const std::string& name) { return name_matches(name, entry.name, 0); };
      if (!found.names.empty() && std::ranges::none_of(found.names, fits)) continue;
      survey.names_are_plain &= plain;
      if (entry.type == FileSystem::Type::symlink && found.may_be_links) {
        survey.links.push_back(path_from(directory, entry.name));
      }
    }
  }
  return survey;
}

}  // namespace autogate::policy::shell
