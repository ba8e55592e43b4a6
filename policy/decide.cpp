#include "policy/decide.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "policy/conduct.hpp"
#include "policy/hindrances.hpp"
#include "policy/rules/allowance.hpp"
#include "policy/rules/restrictions.hpp"
#include "policy/text.hpp"

namespace autogate::policy {
namespace {

/// One call on its way through the steps. A step gives a ruling if it settles the call.
class Steps {
  using Bearing = rules::Restriction::Bearing;

 public:
  Steps(const Policy& policy, const Call& call, const Circumstances& circumstances,
        const FileSystem& files)
      : policy_(policy),
        call_(call),
        kind_(call.tool->profile.kind),
        circumstances_(circumstances),
        mode_(circumstances.mode),
        disk_(policy.places, files),
        names_(*call.tool),
        conduct_(conduct_of(call, disk_)),
        allow_lists_{&policy.rules.index().allow, circumstances.saved_rules
                                                      ? &circumstances.saved_rules->index().allow
                                                      : nullptr},
        allowance_(std::span(allow_lists_).first(circumstances.saved_rules ? 2 : 1),
                   mode_ == Mode::automatic, call, names_, conduct_) {}

  Ruling run() {
    for (const auto step : {&Steps::deny_rules, &Steps::own_controls, &Steps::guard,
                            &Steps::ask_rules, &Steps::too_large, &Steps::yolo, &Steps::allow_rules,
                            &Steps::fast_path, &Steps::external_write}) {
      if (std::optional<Ruling> ruling = (this->*step)()) {
        note(ruling->stage, [&] { return ruling->reason; });
        return std::move(*ruling);
      }
    }
    Ruling ruling = what_is_left();
    if (ruling.verdict != Verdict::review) note(ruling.stage, [&] { return ruling.reason; });
    return ruling;
  }

 private:
  std::optional<Ruling> deny_rules() {
    deny_ = restriction(policy_.rules.index().deny);
    if (deny_.bearing == Bearing::certain) {
      return Ruling{Verdict::refuse, Stage::deny_rule, clause("deny", deny_)};
    }
    return pass(Stage::deny_rule, [&] { return deny_.rule ? clause("deny", deny_) : "no match"; });
  }

  std::optional<Ruling> own_controls() {
    for (const Act& act : conduct_.acts) {
      const std::optional<Danger>& danger = act.part.danger;
      std::optional<std::string> touch =
          danger && danger->own_controls ? danger->reason : touch_of_own_files(act, policy_.places);
      if (touch) return Ruling{Verdict::refuse, Stage::own_controls, std::move(*touch)};
    }
    if (kind_ == Kind::opaque || call_.tool->drifted || conduct_.has_stray_place) {
      if (auto mention = mention_of_own_state(call_.arguments.tree(), policy_.places)) {
        return Ruling{Verdict::refuse, Stage::own_controls, std::move(*mention)};
      }
    }
    return pass(Stage::own_controls, [] { return "not touched"; });
  }

  std::optional<Ruling> guard() {
    if (mode_ == Mode::yolo) return pass(Stage::guard, [] { return "off in yolo mode"; });
    const rules::Rule* lifter = nullptr;
    for (const Act& act : conduct_.acts) {
      if (!act.part.danger) continue;
      lifter = allowance_.covering(act);
      if (lifter != nullptr) continue;
      const bool approver_only =
          restriction(policy_.rules.index().approver_only).bearing >= Bearing::possible;
      return Ruling{Verdict::refuse, Stage::guard, act.part.danger->reason, approver_only};
    }
    return pass(Stage::guard, [&] {
      return lifter ? "lifted by the allow rule " + lifter->text : "nothing destructive";
    });
  }

  /// A restriction that cannot be evaluated goes to a person, as an ask rule does.
  std::optional<Ruling> ask_rules() {
    const rules::Restriction approvers = restriction(policy_.rules.index().approver_only);
    const rules::Restriction ask = restriction(policy_.rules.index().ask);
    const std::array<std::pair<const char*, const rules::Restriction*>, 3> restrictions{
        {{"approverOnly", &approvers}, {"deny", &deny_}, {"ask", &ask}}};
    for (const auto& [list, found] : restrictions) {
      if (found->bearing == Bearing::remote) hindrance_ = clause(list, *found);
      if (found->bearing < Bearing::possible) continue;
      if (mode_ == Mode::plan && !is_read_only()) return refusal_in_plan_mode();
      return Ruling{Verdict::ask, Stage::ask_rule, clause(list, *found), found == &approvers};
    }
    return pass(Stage::ask_rule, [] { return "no match"; });
  }

  /// What was never looked at could hide anything, autogate's own controls too.
  std::optional<Ruling> too_large() {
    if (!conduct_.abandoned || mode_ == Mode::plan) return std::nullopt;
    return Ruling{Verdict::ask, Stage::unreadable, "the command is too long or too deep to check"};
  }

  std::optional<Ruling> yolo() {
    if (mode_ != Mode::yolo) return std::nullopt;
    return Ruling{Verdict::run, Stage::mode, "yolo mode runs everything"};
  }

  /// Each part of a command needs a rule of its own, or else must be fast.
  std::optional<Ruling> allow_rules() {
    if (!hindrance_) hindrance_ = bar_to_running();
    if (hindrance_) return pass(Stage::allow_rule, [&] { return "do not apply: " + *hindrance_; });

    std::vector<std::string_view> used;
    for (const Act& act : conduct_.acts) {
      if (const rules::Rule* rule = allowance_.covering(act)) {
        if (std::ranges::count(used, rule->text) == 0) used.push_back(rule->text);
        continue;
      }
      hindrance_ = why_not_fast(act);
      if (hindrance_) {
        return pass(Stage::allow_rule, [&] {
          return act.part.written.empty() ? "no match" : "none covers " + shown(act);
        });
      }
    }
    if (used.empty()) return pass(Stage::allow_rule, [] { return "no match"; });
    return Ruling{Verdict::run, Stage::allow_rule, "allowed by " + join(used, " and ")};
  }

  /// By now each act has been tried, unless something hindered one.
  std::optional<Ruling> fast_path() {
    if (!hindrance_ && conduct_.acts.empty()) hindrance_ = why_never_fast();
    if (hindrance_) return pass(Stage::fast_path, [&] { return "not fast: " + *hindrance_; });
    return Ruling{Verdict::run, Stage::fast_path, std::string(why_fast())};
  }

  std::optional<Ruling> external_write() {
    if (kind_ != Kind::write || mode_ != Mode::automatic) return std::nullopt;
    for (const paths::Target& target : conduct_.acts.front().targets) {
      if (disk_.in_workspace(target)) continue;
      return Ruling{Verdict::ask, Stage::external_write,
                    target.shown() + " is outside the workspace"};
    }
    return pass(Stage::external_write, [] { return "none"; });
  }

  Ruling what_is_left() {
    if (mode_ == Mode::plan) return refusal_in_plan_mode();
    if (mode_ == Mode::automatic) return {Verdict::review, Stage::classifier_stage1, *hindrance_};
    return {Verdict::ask, Stage::mode, *hindrance_};
  }

  [[nodiscard]] Ruling refusal_in_plan_mode() const {
    std::string reason = "plan mode runs only what is read-only";
    if (hindrance_) reason += ": " + *hindrance_;
    return {Verdict::refuse, Stage::mode, std::move(reason)};
  }

  /// What neither a rule nor a fast path can get past.
  [[nodiscard]] std::optional<std::string> bar_to_running() const {
    if (mode_ == Mode::plan && !is_read_only()) return "this call may change something";
    if (kind_ == Kind::shell && policy_.classify_all_shell && mode_ == Mode::automatic) {
      return "classifyAllShell is set";
    }
    if (kind_ == Kind::write && !conduct_.understood) return "which files it writes cannot be told";
    for (const Act& act : conduct_.acts) {
      if (auto write = protected_write(act, disk_)) return write;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> why_never_fast() const {
    const bool on_files = kind_ == Kind::read || kind_ == Kind::write || kind_ == Kind::shell;
    if (conduct_.oddity) return conduct_.oddity;
    if (call_.tool->drifted) return "the tool's schema no longer fits its profile";
    if (!conduct_.understood) {
      return kind_ == Kind::shell ? "the command is not fully understood"
                                  : "an argument that the profile names is missing or malformed";
    }
    if (circumstances_.carries_secret) return "the call carries a secret";
    if (on_files && !call_.tool->shares_file_system) {
      return "the server does not share this file system";
    }
    return std::nullopt;
  }

  std::optional<std::string> why_not_fast(const Act& act) {
    const bool may_write = mode_ == Mode::automatic || mode_ == Mode::auto_edit;
    const bool is_candidate = act.part.read_only || (kind_ == Kind::write && may_write);
    if (!is_candidate && (conduct_.understood || kind_ != Kind::shell)) {
      return why_not_read_only(act);
    }
    if (auto why = why_never_fast()) return why;
    return unusual_target(act, disk_);
  }

  [[nodiscard]] std::string why_not_read_only(const Act& act) const {
    switch (kind_) {
      case Kind::shell:
        return shown(act) + " is not known to be read-only";
      case Kind::sql:
        return "the statement is not known to be read-only";
      case Kind::write:
        return "the call writes files";
      case Kind::fetch:
        return "the call reaches the network";
      case Kind::agent:
        return "the call starts another agent";
      default:
        return "the tool is not known to be safe";
    }
  }

  [[nodiscard]] std::string_view why_fast() const {
    switch (kind_) {
      case Kind::shell:
        return "the command is read-only";
      case Kind::sql:
        return "the statement is read-only";
      case Kind::read:
        return "it reads ordinary workspace files";
      case Kind::write:
        return "it writes ordinary workspace files";
      case Kind::safe:
        return "the tool is safe";
      default:
        return "the server's trusted annotations call the tool read-only";
    }
  }

  [[nodiscard]] bool is_read_only() const {
    return conduct_.understood &&
           std::ranges::all_of(conduct_.acts, [](const Act& act) { return act.part.read_only; });
  }

  rules::Restriction restriction(const rules::RuleList& list) {
    return rules::find_restriction(list, call_, names_, conduct_, disk_);
  }

  static std::string clause(std::string_view list, const rules::Restriction& found) {
    const std::string rule = "the " + std::string(list) + " rule " + found.rule->text;
    if (found.bearing != Bearing::certain) return rule + " may apply: " + found.detail;
    return rule + " covers " + (found.detail.empty() ? "this call" : found.detail);
  }

  static std::string shown(const Act& act) {
    return act.part.written.empty() ? "a redirection" : "`" + shorten(act.part.written, 200) + "`";
  }

  /// `finding` is called only if notes are wanted.
  void note(Stage stage, const auto& finding) {
    if (circumstances_.notes != nullptr) circumstances_.notes->push_back({stage, finding()});
  }

  std::nullopt_t pass(Stage stage, const auto& finding) {
    note(stage, finding);
    return std::nullopt;
  }

  const Policy& policy_;
  const Call& call_;
  Kind kind_;
  const Circumstances& circumstances_;
  Mode mode_;
  paths::Disk disk_;
  rules::ToolNames names_;
  Conduct conduct_;
  std::array<const rules::RuleList*, 2> allow_lists_;
  rules::Allowance allowance_;
  rules::Restriction deny_;
  std::optional<std::string> hindrance_;  ///< Why the call cannot run at once.
};

}  // namespace

Ruling decide(const Policy& policy, const Call& call, const Circumstances& circumstances,
              const FileSystem& files) {
  return Steps(policy, call, circumstances, files).run();
}

std::optional<std::string> denied_outright(const Policy& policy, const Tool& tool) {
  const rules::RuleList& deny = policy.rules.index().deny;
  for (const rules::Rule* rule : deny.naming(rules::ToolNames(tool))) {
    if (rule->specifier.empty()) return rule->text;
  }
  for (const rules::Rule* rule : deny.on_whole_kinds) {
    if (rules::governs_tool(rule->family, tool.profile)) return rule->text;
  }
  return std::nullopt;
}

}  // namespace autogate::policy
