#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/call.hpp"
#include "policy/rules/rule.hpp"
#include "policy/rules/sieve.hpp"

namespace autogate::policy::rules {

/// Values filed under sequences of words, such as the start of a command or of a path.
template <typename Value, char separator>
class WordTree {
 public:
  /// `needle` is further text that the value's matches hold. It may be empty.
  void add(std::string_view words, std::string_view needle, Value value) {
    WordTree* node = this;
    for (std::string_view word; take_word(words, word);) node = &node->children_[std::string(word)];
    node->values_.add(needle, value);
  }

  /// Visits what is filed under each start of `words`, and could match them.
  void along(std::string_view words, const auto& visit) const {
    walk(words, [&](const Sieve<Value>& values) { values.sift(words, visit); });
  }

  /// Visits all that is filed under each start of `words`, or under anything longer.
  void along_and_below(std::string_view words, const auto& visit) const {
    const auto visit_all = [&](const Sieve<Value>& values) {
      for (const Value& value : values.all()) visit(value);
    };
    if (const WordTree* node = walk(words, visit_all)) node->below(visit_all);
  }

  [[nodiscard]] bool empty() const { return values_.all().empty() && children_.empty(); }

 private:
  static bool take_word(std::string_view& words, std::string_view& word) {
    words.remove_prefix(std::min(words.find_first_not_of(separator), words.size()));
    word = words.substr(0, words.find(separator));
    words.remove_prefix(word.size());
    return !word.empty();
  }

  const WordTree* walk(std::string_view words, const auto& visit) const {
    const WordTree* node = this;
    for (std::string_view word;;) {
      visit(node->values_);
      if (!take_word(words, word)) return node;
      const auto child = node->children_.find(word);
      if (child == node->children_.end()) return nullptr;
      node = &child->second;
    }
  }

  void below(const auto& visit) const {
    for (const auto& [word, child] : children_) {
      visit(child.values_);
      child.below(visit);
    }
  }

  std::map<std::string, WordTree, std::less<>> children_;
  Sieve<Value> values_;
};

struct PathEntry {
  const Rule* rule;
  const PathPattern* pattern;
};

/// The names by which rules may know a tool.
struct ToolNames {
  explicit ToolNames(const Tool& tool);

  std::string own;
  std::string group;  ///< Its server's, or the alias of a client's own tool.
  bool is_agent = false;
};

/// One list of rules, filed so that a call meets only those that could match it.
class RuleList {
 public:
  RuleList() = default;
  RuleList(const RuleList&) = delete;
  RuleList& operator=(const RuleList&) = delete;

  void add(Rule parsed);

  /// The rules that cover a tool by its name, whatever they ask of its arguments.
  [[nodiscard]] std::vector<const Rule*> naming(const ToolNames& names) const;
  /// A rule on `host` or a domain above it.
  [[nodiscard]] const Rule* on_host(std::string_view host) const;

  std::deque<Rule> all;
  std::vector<const Rule*> on_whole_kinds;  ///< Such as `Bash` and `Read`.
  std::vector<const Rule*> on_whole_lines;  ///< Compound command patterns.
  WordTree<const Rule*, ' '> on_commands;
  WordTree<PathEntry, '/'> on_paths;
  std::map<std::string_view, const Rule*> on_hosts;

 private:
  std::multimap<std::string_view, const Rule*> on_names_;
  Sieve<const Rule*> on_name_prefixes_;
};

/// Whether rules of `family` govern the calls of such a tool.
[[nodiscard]] bool governs_tool(Family family, const ToolProfile& profile);

/// Whether they govern this effect of one, which may be a command's.
[[nodiscard]] bool governs_effect(Family family, const ToolProfile& profile, Effect::Access access);

/// The pattern that a named rule sets for a shell tool's command, if it sets one.
[[nodiscard]] std::optional<CommandPattern> command_pattern_of(const Rule& rule,
                                                               const ToolProfile& profile);

/// Whether an allow rule that covers such a tool is set aside in auto mode.
[[nodiscard]] bool is_suspended(const Rule& rule, const ToolProfile& profile);

}  // namespace autogate::policy::rules

namespace autogate::policy {

struct RuleSet::Index {
  rules::RuleList allow;
  rules::RuleList ask;
  rules::RuleList approver_only;
  rules::RuleList deny;
};

}  // namespace autogate::policy
