#include "policy/shell/braces.hpp"

#include <cstdlib>
#include <utility>

#include "policy/shell/vocabulary.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::size_t longest_braced_word = 1024;
constexpr std::size_t most_braced_words = 256;

using Texts = std::vector<std::string>;

std::optional<Texts> range_items(std::string_view inside) {
  const auto dots = inside.find("..");
  const std::string from(inside.substr(0, dots));
  const std::string to(inside.substr(dots + 2));
  const auto is_count = [](const std::string& end) {
    return is_number(end) && end.size() < 7 && (end[0] != '0' || end.size() == 1);
  };
  const auto is_small = [](const std::string& end) { return end.size() == 1 && is_lower(end[0]); };
  const bool counts = is_count(from) && is_count(to);
  if (!counts && !(is_small(from) && is_small(to))) return std::nullopt;
  const int first = counts ? std::stoi(from) : from[0];
  const int last = counts ? std::stoi(to) : to[0];
  if (std::cmp_greater(std::abs(last - first), most_braced_words)) return std::nullopt;
  Texts items;
  for (int item = first;; item += first < last ? 1 : -1) {
    items.push_back(counts ? std::to_string(item) : std::string(1, static_cast<char>(item)));
    if (item == last) return items;
  }
}

struct BraceGroup {
  std::size_t close = nowhere;
  Texts items;
};

/// The outermost group that opens at `open`, cut at its own commas.
BraceGroup group_at(const std::string& pattern, std::size_t open) {
  BraceGroup group;
  int depth = 0;
  for (std::size_t at = open, item = open + 1; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == '\\') ++at;
    if (c == '{') ++depth;
    if (depth == 1 && (c == ',' || c == '}')) {
      group.items.push_back(pattern.substr(item, at - item));
      item = at + 1;
    }
    if (c == '}' && --depth == 0) {
      group.close = at;
      break;
    }
  }
  return group;
}

std::size_t next_opening(const std::string& pattern) {
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '{') return at;
    if (pattern[at] == '\\') ++at;
  }
  return nowhere;
}

bool add_expansions(const std::string& pattern, Texts& words) {
  const std::size_t open = next_opening(pattern);
  if (open == nowhere) {
    words.push_back(pattern);
    return words.size() <= most_braced_words;
  }
  BraceGroup group = group_at(pattern, open);
  if (group.items.size() == 1 && group.close != nowhere && has_text(group.items[0], "..")) {
    std::optional<Texts> items = range_items(group.items[0]);
    if (!items) return false;
    group.items = std::move(*items);
  } else if (group.items.size() < 2 || group.close == nowhere) {
    // Braces that stand for themselves, as in `stash@{0}`. What bash does with later ones is odd.
    const std::string_view rest = std::string_view(pattern).substr(open);
    words.push_back(pattern);
    const auto dots = rest.find("..");
    const bool may_be_range = dots != nowhere && rest.find('}', dots) != nowhere;
    return !has_text(rest, ",") && !may_be_range;
  }
  for (const std::string& item : group.items) {
    if (!add_expansions(pattern.substr(0, open) + item + pattern.substr(group.close + 1), words)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::optional<std::vector<std::string>> expand_braces(const std::string& pattern) {
  Texts words;
  if (pattern.size() > longest_braced_word || !add_expansions(pattern, words)) return std::nullopt;
  return words;
}

}  // namespace autogate::policy::shell
