#include "policy/paths/glob.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fnmatch.h>

#include "policy/path.hpp"
#include "policy/text.hpp"

namespace autogate::policy::paths {
namespace {

constexpr std::size_t most_alternatives = 256;
constexpr std::string_view any_names = "**";
constexpr std::size_t nowhere = std::string_view::npos;

/// Removes the first name from `path`, which starts with a slash, and returns it.
std::string_view take_name(std::string_view& path) {
  const std::string_view name = path.substr(1, path.find('/', 1) - 1);
  path.remove_prefix(name.size() + 1);
  return name;
}

/// What follows `directory` in `path`: nothing, or names that each follow a slash.
std::string_view after(std::string_view directory, std::string_view path) {
  if (path == directory) return {};
  return path.substr(directory == "/" ? 0 : directory.size());
}

std::string_view longest_literal(std::string_view pattern) {
  pattern = pattern.substr(0, pattern.find_first_of("[\\"));
  std::string_view longest;
  for (const std::string_view run : split(pattern, '*')) {
    for (const std::string_view piece : split(run, '?')) {
      if (piece.size() > longest.size()) longest = piece;
    }
  }
  return longest;
}

/// `pattern` with each choice of its first innermost `{a,b}`. Empty if it has none.
std::vector<std::string> brace_choices(const std::string& pattern) {
  std::vector<std::size_t> marks;  // Of the opening brace and the commas.
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '{') {
      marks = {at};
    } else if (pattern[at] == ',' && !marks.empty()) {
      marks.push_back(at);
    } else if (pattern[at] == '}' && marks.size() < 2) {
      marks.clear();
    } else if (pattern[at] == '}') {
      marks.push_back(at);
      std::vector<std::string> choices;
      for (std::size_t i = 1; i < marks.size(); ++i) {
        choices.push_back(pattern.substr(0, marks.front()) +
                          pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1) +
                          pattern.substr(at + 1));
      }
      return choices;
    }
  }
  return {};
}

/// The two meanings of the first `**` within a name, as in `a**b`. Empty if there is none.
std::vector<std::string> inner_star_choices(const std::string& pattern) {
  for (std::size_t at = pattern.find("**"); at != nowhere; at = pattern.find("**", at + 2)) {
    const std::string before = pattern.substr(0, at);
    const std::string behind = pattern.substr(at + 2);
    if ((before.empty() || before.back() == '/') && (behind.empty() || behind.front() == '/')) {
      continue;
    }
    return {std::string(before).append("*").append(behind),
            std::string(before).append("*/**/*").append(behind)};
  }
  return {};
}

}  // namespace

bool name_fits(const std::string& pattern, std::string_view name) {
  // Names such as `[id].tsx` are common, and rules spell them as they are.
  if (pattern == name || pattern == "*") return true;
  std::string text(name);
  if (fnmatch(pattern.c_str(), text.c_str(), 0) == 0) return true;
  if (pattern.find_first_of("?[") == nowhere) return false;
  // `fnmatch` counts bytes, so try again with one byte for each character.
  const auto continues = [](unsigned char byte) { return (byte & 0xC0U) == 0x80U; };
  return std::erase_if(text, continues) > 0 && fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

std::string unescaped(std::string_view pattern) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    text += pattern[at];
  }
  return text;
}

bool has_wildcard(std::string_view pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '*' || pattern[at] == '?' || pattern[at] == '[') return true;
    if (pattern[at] == '\\') ++at;
  }
  return false;
}

std::string escape_wildcards(std::string_view path) {
  std::string pattern;
  for (const char letter : path) {
    if (std::string_view("*?[{\\").find(letter) != nowhere) pattern += '\\';
    pattern += letter;
  }
  return pattern;
}

std::vector<std::string> alternatives_of(std::string_view pattern) {
  std::vector<std::string> done;
  std::vector<std::string> open{std::string(pattern)};
  while (!open.empty()) {
    if (done.size() + open.size() > most_alternatives) return {};
    std::string next = std::move(open.back());
    open.pop_back();
    std::vector<std::string> choices = brace_choices(next);
    if (choices.empty()) choices = inner_star_choices(next);
    if (choices.empty()) done.push_back(std::move(next));
    open.insert(open.end(), choices.begin(), choices.end());
  }
  return done;
}

Glob::Glob(std::string_view directory, std::string_view pattern) : base_(directory) {
  for (const std::string_view name : split(pattern, '/')) {
    if (rest_.empty() && !has_wildcard(name)) {
      base_.append("/").append(unescaped(name));
    } else if (name == "..") {
      rest_.pop_back();
    } else if (name != ".") {
      rest_.emplace_back(name);
    }
  }
  base_ = normal_path(base_);
  for (const std::string& name : rest_) {
    const std::string_view literal = longest_literal(name);
    if (literal.size() > needle_.size()) needle_ = literal;
  }
}

bool Glob::matches(std::string_view path) const {
  if (!is_within(base_, path)) return false;
  path = after(base_, path);
  if (path.find(needle_) == nowhere) return false;

  auto next = rest_.begin();
  std::optional<std::pair<decltype(next), std::string_view>> last_span;
  while (true) {
    if (next != rest_.end() && *next == any_names) {
      last_span = {++next, path};
    } else if (path.empty()) {
      return next == rest_.end();
    } else if (next != rest_.end() && name_fits(*next, take_name(path))) {
      ++next;
    } else if (last_span) {
      take_name(last_span->second);
      next = last_span->first;
      path = last_span->second;
    } else {
      return false;
    }
  }
}

bool Glob::may_match_below(std::string_view directory) const {
  if (!is_within(base_, directory)) return is_within(directory, base_);
  std::string_view path = after(base_, directory);
  for (const std::string& name : rest_) {
    if (name == any_names || path.empty()) return true;
    if (!name_fits(name, take_name(path))) return false;
  }
  return false;
}

bool Glob::matches_only_hidden() const {
  return std::ranges::any_of(rest_, [](const std::string& name) { return name.starts_with('.'); });
}

std::string Glob::last_pattern() const {
  return rest_.empty() ? escape_wildcards(last_name(base_)) : rest_.back();
}

std::string Glob::example() const {
  std::string path = base_;
  for (const std::string& name : rest_) {
    if (name != any_names) path = path_from(path, name);
  }
  return path;
}

Glob Glob::with_base(std::string base) const {
  Glob moved = *this;
  moved.base_ = std::move(base);
  return moved;
}

Glob Glob::with_contents() const {
  Glob wider = *this;
  wider.rest_.emplace_back(any_names);
  return wider;
}

}  // namespace autogate::policy::paths
