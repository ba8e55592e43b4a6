#include "gateway/cli/log_advice.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "config/calls.hpp"
#include "gateway/gate/local_files.hpp"
#include "gateway/team/console/call_view.hpp"
#include "mcp/json.hpp"
#include "policy/decide.hpp"
#include "policy/denials.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

using policy::Kind;
using policy::Stage;

/// Past this, calls that were only ever allowed once are forgotten, and then all new allowed ones.
constexpr std::size_t most_remembered_bytes = std::size_t{64} << 20U;
constexpr std::size_t most_allowed_calls_examined = 20'000;
constexpr std::size_t longest_pinned_value = 60;
constexpr std::size_t longest_hinted_call = 140;

struct Verdicts {
  std::int64_t by_classifier = 0;  ///< Allowed.
  std::int64_t by_person = 0;
  std::int64_t overruled = 0;  ///< Of those, after a block.
  std::int64_t blocked = 0;
  std::int64_t rejected = 0;

  [[nodiscard]] std::int64_t allowed() const { return by_classifier + by_person; }
  [[nodiscard]] bool is_contested() const { return blocked + rejected + overruled > 0; }
};

/// The calls of one tool, by their projections.
struct ToolHistory {
  std::string server;
  std::string name;
  Kind kind = Kind::opaque;
  std::unordered_map<std::string, Verdicts> calls;
};

/// The counter that a decision adds to, if it is a verdict on the call itself.
std::int64_t Verdicts::*counter_of(const store::AuditLine& line) {
  const bool by_person = line.stage == name_of(Stage::person) && !line.approver.empty();
  if (by_person && !line.allowed()) return &Verdicts::rejected;
  if (by_person) return &Verdicts::by_person;
  if (!line.stage.starts_with("classifier")) return nullptr;
  return line.allowed() ? &Verdicts::by_classifier : &Verdicts::blocked;
}

class Histories {
 public:
  void add(const store::AuditLine& line) {
    const auto counter = counter_of(line);
    // Whoever wrote an ask rule wants the question.
    if (counter == nullptr || line.cause == name_of(policy::Cause::ask_rule)) return;
    ToolHistory& tool = history_of(line);
    key_ = line.projection;
    if (!tool.calls.contains(key_)) {
      if (bytes_ > most_remembered_bytes) forget_rare_calls();
      if (bytes_ > most_remembered_bytes && line.allowed()) return;
      bytes_ += key_.size();
    }
    Verdicts& verdicts = tool.calls[key_];
    ++(verdicts.*counter);
    const bool was_blocked = line.cause == name_of(policy::Cause::classifier_blocked_retry);
    if (was_blocked && line.allowed()) ++verdicts.overruled;
  }

  std::map<std::string, ToolHistory> tools;

 private:
  ToolHistory& history_of(const store::AuditLine& line) {
    key_.assign(line.server).append("\n").append(line.tool).append("\n").append(line.kind);
    const auto [entry, is_new] = tools.try_emplace(key_);
    if (is_new) {
      entry->second = {.server = store::unescaped(line.server),
                       .name = store::unescaped(line.tool),
                       .kind = policy::kind_named(line.kind).value_or(Kind::opaque)};
    }
    return entry->second;
  }

  void forget_rare_calls() {
    if (is_full_) return;
    for (auto& [name, tool] : tools) {
      std::erase_if(tool.calls, [this](const auto& call) {
        const bool is_rare = call.second.allowed() == 1 && !call.second.is_contested();
        if (is_rare) bytes_ -= call.first.size();
        return is_rare;
      });
    }
    is_full_ = bytes_ > most_remembered_bytes / 2;
  }

  std::string key_;
  std::size_t bytes_ = 0;
  bool is_full_ = false;
};

/// A rule must not be made of a placeholder or of what is left of a cut.
bool is_verbatim(std::string_view text) {
  return text.find("[truncated") == text.npos && text.find("[REDACTED:") == text.npos;
}

/// The log does not hold the tool's profile, but a projection puts what that names first.
std::optional<policy::Call> replayed(policy::Tool tool, Kind kind, const std::string& projection) {
  try {
    const policy::Arguments arguments(team::arguments_in(projection));
    if (tool.profile.kind != kind) {
      const auto& tree = arguments.tree();
      const std::string first = tree.empty() ? "" : std::string(tree.begin()->key());
      tool.profile = {.kind = kind};
      if (kind == Kind::shell) tool.profile.command = first;
      if (kind == Kind::sql) tool.profile.statement = first;
      if (kind == Kind::fetch) tool.profile.url = first;
      if (kind == Kind::read || kind == Kind::write) tool.profile.paths = {first};
    }
    return policy::Call{std::make_shared<const policy::Tool>(std::move(tool)), arguments};
  } catch (const policy::BadArguments&) {
    return std::nullopt;
  }
}

/// The `key:value` tests that hold for these arguments, and for no other values of them.
std::set<std::string> exact_tests(const std::string& projection) {
  const auto is_plain = [](std::string_view text, std::string_view signs) {
    return !text.empty() && text.size() <= longest_pinned_value &&
           std::ranges::all_of(text, [signs](unsigned char letter) {
             return std::isalnum(letter) != 0 ||
                    signs.find(static_cast<char>(letter)) != signs.npos;
           });
  };
  std::set<std::string> tests;
  const mcp::Object arguments(mcp::Json::trusted(team::arguments_in(projection)));
  for (const auto& [key, value] : arguments.members()) {
    const std::string text = value.as_string().value_or(std::string(value.text()));
    if (is_plain(key, "_-") && is_plain(text, "_-./@#")) tests.insert((key + ":").append(text));
  }
  return tests;
}

std::string times(std::int64_t count) {
  if (count == 1) return "once";
  return count == 2 ? "twice" : std::to_string(count) + " times";
}

class Adviser {
 public:
  Adviser(const config::Settings& settings, std::int64_t least)
      : settings_(settings), least_(least) {}

  void consider(const ToolHistory& tool) {
    assumed_ = config::assumed_tool(settings_, tool.server, tool.name);
    std::vector<const Entry*> calls;
    calls.reserve(tool.calls.size());
    for (const Entry& call : tool.calls) calls.push_back(&call);
    std::ranges::sort(calls, std::greater(), [](const Entry* call) {
      return std::pair(call->second.allowed(), std::string_view(call->first));
    });
    for (const Entry* call : calls) consider_hints(tool, *call);
    if (tool.kind == Kind::opaque) return consider_opaque(tool, calls);

    std::size_t examined = 0;
    for (const Entry* call : calls) {
      const bool is_contested = call->second.is_contested();
      if (!is_contested && ++examined > most_allowed_calls_examined) continue;
      std::vector<std::string> rules = rules_for(tool, call->first);
      if (is_contested) {
        contested_.push_back(std::move(rules));
      } else {
        for (const std::string& rule : rules) credit(rule, call->second);
      }
    }
  }

  Advice conclude() && {
    std::erase_if(support_, [this](const auto& rule) {
      return rule.second.allowed() < least_ || !is_verbatim(rule.first);
    });
    // `make && curl …` may have been blocked for `curl`, which says nothing against `make`.
    const auto is_proposed = [this](const std::string& rule) { return support_.contains(rule); };
    std::set<std::string> too_wide;
    for (const std::vector<std::string>& rules : contested_) {
      if (std::ranges::all_of(rules, is_proposed)) too_wide.insert(rules.begin(), rules.end());
    }
    for (const auto& [rule, verdicts] : support_) {
      if (!too_wide.contains(rule)) advice_.allow_rules.push_back(rule_proposal(rule, verdicts));
    }
    for (auto* list : {&advice_.allow_rules, &advice_.allow_hints, &advice_.soft_deny_hints}) {
      std::ranges::stable_sort(*list, std::greater(), &Proposal::calls);
    }
    return std::move(advice_);
  }

 private:
  using Entry = std::pair<const std::string, Verdicts>;

  /// Empty if the call would run as things are, or no rule would do.
  std::vector<std::string> rules_for(const ToolHistory& tool, const std::string& projection) {
    const std::optional<policy::Call> call = replayed(assumed_, tool.kind, projection);
    if (!call) return {};
    return policy::narrowest_rules(settings_.policy, *call, gate::local_files());
  }

  void credit(const std::string& rule, const Verdicts& verdicts) {
    support_[rule].by_classifier += verdicts.by_classifier;
    support_[rule].by_person += verdicts.by_person;
  }

  /// Nothing says what its arguments mean, so the rule pins each one that never varied.
  void consider_opaque(const ToolHistory& tool, const std::vector<const Entry*>& calls) {
    const auto is_contested = [](const Entry* call) { return call->second.is_contested(); };
    if (calls.empty() || std::ranges::any_of(calls, is_contested)) return;
    const std::vector<std::string> rules = rules_for(tool, calls[0]->first);
    if (rules.size() != 1) return;
    std::set<std::string> common = exact_tests(calls[0]->first);
    for (auto call = calls.begin(); call != calls.end() && !common.empty(); ++call) {
      const std::set<std::string> tests = exact_tests((*call)->first);
      std::erase_if(common, [&tests](const std::string& test) { return !tests.contains(test); });
    }
    const std::string rule =
        rules[0] + (common.empty() ? "" : "(" + policy::join(common, ",") + ")");
    for (const Entry* call : calls) credit(rule, call->second);
    open_ended_.insert(rule);
  }

  [[nodiscard]] Proposal rule_proposal(const std::string& rule, const Verdicts& verdicts) const {
    std::vector<std::string> parts;
    if (verdicts.by_classifier > 0)
      parts.push_back(times(verdicts.by_classifier) + " by the model");
    if (verdicts.by_person > 0) parts.push_back(times(verdicts.by_person) + " by a person");
    return {.text = rule,
            .evidence = "Allowed " + policy::join(parts, " and ") +
                        (open_ended_.contains(rule) ? ". Covers any value of an argument that it "
                                                      "does not name."
                                                    : "."),
            .calls = verdicts.allowed()};
  }

  void consider_hints(const ToolHistory& tool, const Entry& call) {
    const Verdicts& verdicts = call.second;
    // The guard's blocks are overruled in the same way, but no hint lifts those.
    const bool was_wrongly_blocked =
        verdicts.overruled > 0 && verdicts.blocked > 0 && verdicts.rejected == 0;
    const bool is_unwanted = verdicts.rejected > 1 && verdicts.by_person == 0;
    if (!was_wrongly_blocked && !is_unwanted) return;

    const std::string gist = team::gist_of_arguments(team::arguments_in(call.first));
    if (gist.size() > longest_hinted_call || gist.find('`') != gist.npos || !is_verbatim(gist))
      return;
    const std::string text = "Calling " + policy::rule_spelling(tool.name) +
                             (gist.empty() ? "" : " with `" + gist + "`");
    const policy::Hints& known = settings_.policy.hints;
    if (was_wrongly_blocked && std::ranges::count(known.allow, text) == 0) {
      advice_.allow_hints.push_back(
          {text,
           "Blocked by the model, then approved by a person " + times(verdicts.overruled) + ".",
           verdicts.overruled});
    } else if (is_unwanted && std::ranges::count(known.soft_deny, text) == 0) {
      advice_.soft_deny_hints.push_back(
          {text, "Rejected by a person " + times(verdicts.rejected) + ", and never approved.",
           verdicts.rejected});
    }
  }

  const config::Settings& settings_;
  std::int64_t least_;
  policy::Tool assumed_;  ///< The one under consideration.
  std::map<std::string, Verdicts> support_;
  std::set<std::string> open_ended_;
  std::vector<std::vector<std::string>>
      contested_;  ///< For each call, the rules that would run it.
  Advice advice_;
};

}  // namespace

Advice advise(store::AuditFollower& follower, const config::Settings& settings,
              std::int64_t least) {
  Histories histories;
  follower.read_on([&histories](const store::AuditLine& line) { histories.add(line); });
  Adviser adviser(settings, least);
  for (const auto& [name, tool] : histories.tools) adviser.consider(tool);
  return std::move(adviser).conclude();
}

}  // namespace autogate::cli
