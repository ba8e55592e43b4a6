#include "policy/diff.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace autogate::policy {
namespace line_diff {
namespace {

using Type = DiffLine::Type;
using Lines = std::span<const std::string_view>;

constexpr long most_differences = 1000;

/// Myers's search. Entry `i` of round `d` is how many lines of `before` a path with `d`
/// differences, `i` of them removals, can pass.
using Rounds = std::vector<std::vector<long>>;

bool comes_by_addition(const std::vector<long>& previous, long removals) {
  return removals == 0 ||
         (removals < std::ssize(previous) && previous[removals - 1] < previous[removals]);
}

long start_of(const std::vector<long>& previous, long removals) {
  return comes_by_addition(previous, removals) ? previous[removals] : previous[removals - 1] + 1;
}

std::vector<Type> trace_back(const Rounds& rounds, long removals) {
  std::vector<Type> steps;
  for (std::size_t round = rounds.size() - 1; round > 0; --round) {
    const std::vector<long>& previous = rounds[round - 1];
    steps.insert(steps.end(), rounds[round][removals] - start_of(previous, removals), Type::kept);
    const bool added = comes_by_addition(previous, removals);
    steps.push_back(added ? Type::added : Type::removed);
    if (!added) --removals;
  }
  steps.insert(steps.end(), rounds[0][0], Type::kept);
  std::ranges::reverse(steps);
  return steps;
}

std::optional<std::vector<Type>> shortest_steps(Lines before, Lines after) {
  Rounds rounds;
  for (long differences = 0; differences <= most_differences; ++differences) {
    rounds.emplace_back();
    for (long removals = 0; removals <= differences; ++removals) {
      long x = differences == 0 ? 0 : start_of(rounds[differences - 1], removals);
      long y = x - removals + (differences - removals);
      for (; x < std::ssize(before) && y < std::ssize(after) && before[x] == after[y]; ++x) ++y;
      rounds.back().push_back(x);
      if (x == std::ssize(before) && y == std::ssize(after)) return trace_back(rounds, removals);
    }
  }
  return std::nullopt;
}

bool is_near_change(std::span<const Type> steps, std::size_t at, std::size_t context) {
  const std::size_t first = at - std::min(at, context);
  const std::size_t last = at + std::min(steps.size() - at - 1, context);
  return std::ranges::any_of(steps.subspan(first, last - first + 1),
                             [](Type step) { return step != Type::kept; });
}

}  // namespace
}  // namespace line_diff

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    lines.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return lines;
}

std::vector<DiffLine::Type> diff_steps(line_diff::Lines before, line_diff::Lines after) {
  using Type = DiffLine::Type;
  const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  before = before.subspan(head);
  after = after.subspan(head);
  const std::size_t tail =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
      before.rbegin();
  before = before.first(before.size() - tail);
  after = after.first(after.size() - tail);

  std::vector<Type> steps(head, Type::kept);
  if (const auto middle = line_diff::shortest_steps(before, after)) {
    steps.insert(steps.end(), middle->begin(), middle->end());
  } else {
    steps.insert(steps.end(), before.size(), Type::removed);
    steps.insert(steps.end(), after.size(), Type::added);
  }
  steps.insert(steps.end(), tail, Type::kept);
  return steps;
}

std::vector<DiffLine> diff_lines(std::string_view before, std::string_view after,
                                 std::size_t context) {
  using Type = DiffLine::Type;
  if (before == after) return {};
  const std::vector<std::string_view> old_lines = split_lines(before);
  const std::vector<std::string_view> new_lines = split_lines(after);
  const std::vector<Type> steps = diff_steps(old_lines, new_lines);

  std::vector<DiffLine> lines;
  auto old_line = old_lines.begin();
  auto new_line = new_lines.begin();
  for (std::size_t at = 0; at < steps.size(); ++at) {
    std::string_view text = steps[at] == Type::added ? *new_line : *old_line;
    if (steps[at] != Type::added) ++old_line;
    if (steps[at] != Type::removed) ++new_line;
    if (text.ends_with('\n')) text.remove_suffix(1);
    if (line_diff::is_near_change(steps, at, context)) {
      lines.push_back({steps[at], std::string(text)});
    } else if (lines.empty() || lines.back().type != Type::gap) {
      lines.push_back({Type::gap, ""});
    }
  }
  return lines;
}

std::string_view marker_of(DiffLine::Type type) {
  if (type == DiffLine::Type::removed) return "- ";
  if (type == DiffLine::Type::added) return "+ ";
  return type == DiffLine::Type::gap ? "  ..." : "  ";
}

}  // namespace autogate::policy
