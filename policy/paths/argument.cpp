#include "policy/paths/argument.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include <boost/url/parse.hpp>

#include "policy/path.hpp"
#include "policy/paths/glob.hpp"
#include "policy/paths/sensitive.hpp"
#include "policy/paths/tree.hpp"
#include "policy/text.hpp"

namespace autogate::policy::paths {
namespace {

constexpr std::size_t most_files_moved = 5'000;
constexpr std::size_t most_globs = 64;

/// Some servers open whichever file has the same name in Unicode's composed form, some disks fold
/// case and skip invisible characters, and each server has its own way with a lone surrogate, which
/// has become U+FFFD here.
bool has_other_spellings(std::string_view path) {
  constexpr std::pair<std::string_view, std::string_view> ranges[] = {
      {"\u017F", "\u017F"}, {"\u0300", "\u037E"}, {"\u1160", "\u11FF"}, {"\u1FEF", "\u1FEF"},
      {"\u200B", "\u200F"}, {"\u202A", "\u202E"}, {"\u2060", "\u206F"}, {"\u2126", "\u212B"},
      {"\u3099", "\u309A"}, {"\uF900", "\uFB06"}, {"\uFEFF", "\uFEFF"}, {"\uFFFD", "\uFFFD"},
  };
  for (std::size_t at = 0; at < path.size(); ++at) {
    if (static_cast<unsigned char>(path[at]) < 0xC5) continue;
    for (const auto& [first, last] : ranges) {
      const std::string_view character = path.substr(at, first.size());
      if (character >= first && character <= last) return true;
    }
  }
  return false;
}

/// Whether a name in `path` is missing, and the server may open one beside it in its place.
bool may_have_twin(const std::string& path, Disk& disk) {
  const auto is_wide = [](unsigned char byte) { return byte >= 0x80; };
  for (std::size_t start = 0, end = 0; end < path.size(); start = end) {
    end = std::min(path.find('/', start + 1), path.size());
    const std::string_view name = std::string_view(path).substr(start + 1, end - start - 1);
    if (std::ranges::none_of(name, is_wide)) continue;
    const auto entries = disk.files().list(path.substr(0, start + 1));
    if (!entries) return false;
    if (!disk.may_look_at(entries->size() + 1)) return true;
    if (std::ranges::count(*entries, name, &FileSystem::Entry::name) > 0) continue;
    return std::ranges::any_of(*entries, has_other_spellings, &FileSystem::Entry::name);
  }
  return false;
}

/// What a lenient server might make of `path`.
std::string tidied(std::string_view path) {
  path = trim(path.substr(0, path.find('\0')));
  while (path.starts_with('"') || path.starts_with('\'')) path.remove_prefix(1);
  while (path.ends_with('"') || path.ends_with('\'')) path.remove_suffix(1);
  if (equal_ignoring_case(path.substr(0, 5), "file:")) {
    if (const auto url = boost::urls::parse_uri(path)) return url->path();
  }
  return std::string(path);
}

Target below(const Target& directory, std::string_view rest) {
  Target target = directory;
  target.written += rest;
  for (std::string& path : target.redirected) path += rest;
  return target;
}

}  // namespace

Target locate_argument(std::string_view path, Effect::Access access, Effect::Reach reach,
                       const Tool& tool, Disk& disk) {
  Effect effect{.access = access, .target = tidied(path), .reach = reach};
  std::string& target = effect.target;
  effect.known = target == path && !has_other_spellings(path);
  if (target == "~" || target.starts_with("~/")) target.replace(0, 1, disk.places().home);
  // Other users' homes, variables, URLs, drives and backslashes are for the server to expand.
  if (target.starts_with('~') || target.starts_with('$') || target.find(':') < target.find('/') ||
      target.find('\\') != std::string::npos) {
    effect.known = false;
  }
  if (!target.starts_with('/') && tool.base_directory) {
    target = path_from(*tool.base_directory, target);
  } else if (!target.starts_with('/') && effect.known) {
    effect.known = false;
    return disk.locate(std::move(effect), Target::Certainty::base_unknown);
  }
  Target located = disk.locate(std::move(effect));
  if (located.known() && may_have_twin(located.written, disk)) {
    located.certainty = Target::Certainty::unknown;
  }
  return located;
}

std::vector<Target> targets_of_move(const Target& source, const Target& destination, Disk& disk) {
  std::vector<Target> targets;
  const auto add = [&](std::string_view rest) {
    targets.push_back(below(source, rest));
    targets.push_back(below(destination, rest));
    // Under its new name a file can be read, whatever protected it under the old one.
    targets.emplace_back(below(source, rest)).effect.access = Effect::Access::read;
  };
  add("");
  // What such a directory will hold when the move is made is not certain.
  for (const Target* end : {&source, &destination}) {
    const std::string_view inner = protected_name_below(last_name(end->written));
    if (!inner.empty()) targets.push_back(below(*end, inner));
  }

  const Effect everything{.access = Effect::Access::edit, .reach = Effect::Reach::whole_tree};
  std::size_t files = 0;
  const TreeSearch each_file{.enters = [](const std::string&) { return true; },
                             .wants =
                                 [&](const std::string& file) {
                                   add(std::string_view(file).substr(source.written.size()));
                                   return ++files > most_files_moved;
                                 }};
  if (search_tree(source.written, everything, each_file, disk).outcome !=
      TreeFind::Outcome::nothing) {
    for (Target& whole : std::span(targets).first(3)) {
      whole.certainty = Target::Certainty::unknown;
      whole.effect.reach = Effect::Reach::whole_tree;
    }
  }
  return targets;
}

std::vector<std::string> globs_in_argument(std::string_view pattern) {
  std::vector<std::string> globs = alternatives_of(pattern);
  for (std::string glob : std::vector(globs)) {
    if (glob.find_first_of(" ,|") == std::string::npos) continue;
    std::ranges::replace_if(
        glob, [](char letter) { return letter == ',' || letter == '|'; }, ' ');
    for (const std::string_view piece : split(glob, ' ')) globs.emplace_back(piece);
  }
  if (globs.size() > most_globs) globs.clear();
  return globs;
}

std::vector<std::string_view> paths_in_patch(std::string_view patch) {
  constexpr std::string_view headers[] = {
      "*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"};
  std::vector<std::string_view> paths;
  for (const std::string_view line : split(patch, '\n')) {
    for (const std::string_view header : headers) {
      // Codex trims a line before it looks for a header.
      if (trim(line).starts_with(header)) paths.push_back(trim(trim(line).substr(header.size())));
    }
  }
  return paths;
}

}  // namespace autogate::policy::paths
