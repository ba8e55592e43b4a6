#include "gateway/gate/wording.hpp"

#include "mcp/json.hpp"
#include "policy/text.hpp"

namespace autogate::gate {
namespace {

using policy::Cause;
using policy::Stage;

constexpr std::size_t shown_reason_bytes = 600;
constexpr std::size_t shown_name_bytes = 200;
constexpr std::size_t question_argument_bytes = 20'000;
constexpr std::size_t ordinary_value_bytes = 2'000;

std::string on_one_line(std::string_view text, std::size_t bytes) {
  return policy::printable(policy::shorten(text, bytes));
}

std::string cause_in_words(Cause cause) {
  switch (cause) {
    case Cause::ask_rule:
      return "Your settings ask for confirmation";
    case Cause::external_write:
      return "It writes outside the workspace";
    case Cause::total_denial:
      return "The overall limit of " + std::to_string(policy::total_denial_limit) +
             " denials in this conversation has been reached";
    case Cause::consecutive_block:
      return "The limit of " + std::to_string(policy::block_streak_limit) +
             " consecutive blocked calls has been reached";
    case Cause::consecutive_unavailable:
      return "The classifier has been unavailable repeatedly";
    case Cause::classifier_blocked_retry:
      return "This exact call was blocked before, and the agent has repeated it";
    case Cause::classifier_unavailable:
      return "The classifier is unavailable";
    case Cause::no_classifier:
      return "It needs review, and no classifier is configured";
    case Cause::unreadable:
      return "It needs review, which the classifier cannot give";
    case Cause::mode:
      return "The mode asks about this call";
  }
  return {};
}

std::string as_sentence(std::string_view clause) {
  std::string sentence = on_one_line(clause, shown_reason_bytes);
  if (!sentence.ends_with('.')) sentence += '.';
  return sentence;
}

std::string pending_text(const store::Approval& approval) {
  const std::string way = approval.approver_only
                              ? "An approver must answer approval " + approval.id
                              : "The user can run `autogate approve " + approval.id + "`";
  return "Not run: this call needs a person's approval, and nobody could be asked. " +
         approval.reason + ' ' + way +
         " and then have you repeat the call with the same arguments. To run it unattended, the "
         "user needs " +
         std::string(setting_to_permit(approval)) +
         ". Tell the user, and do not reach the same result another way.";
}

}  // namespace

std::string choice_in_words(store::Choice choice, const store::Approval& approval) {
  switch (choice) {
    case store::Choice::reject:
      return "refuse this call";
    case store::Choice::allow_once:
      return "run it this once";
    case store::Choice::switch_to_default:
      return "run it, and switch this conversation to default mode, which asks you instead of the "
             "classifier" +
             (approval.rules_restored.empty() ? ""
                                              : "; these suspended allow rules would return: " +
                                                    policy::join(approval.rules_restored, ", "));
    case store::Choice::allow_always:
      return "run it, and save for this workspace: " + policy::join(approval.rules_to_save, ", ");
  }
  return {};
}

std::string why_asked(Cause cause, std::string_view detail) {
  return cause_in_words(cause) + (detail.empty() ? "." : ": " + as_sentence(detail));
}

std::string_view setting_to_permit(const store::Approval& approval) {
  if (approval.approver_only) return "a change to approvals.approverOnly";
  if (approval.cause == name_of(Cause::ask_rule)) return "a change to permissions.ask";
  if (approval.cause == name_of(Cause::no_classifier)) {
    return "a classifier in the settings or, where no protected path is written, a rule in "
           "permissions.allow";
  }
  return "a rule in permissions.allow";
}

bool runs_text(const store::Approval& approval) {
  return approval.kind == name_of(policy::Kind::shell) ||
         approval.kind == name_of(policy::Kind::sql);
}

std::string argument_lines(const store::Approval& approval, std::size_t budget) {
  const mcp::Result<mcp::Json> parsed = mcp::Json::parse(approval.arguments);
  const mcp::Object arguments(parsed ? *parsed : mcp::Json());
  // Short values first, so that a padded one cannot push the others out of sight.
  std::vector<mcp::Object::Member> members = arguments.members();
  std::ranges::stable_partition(members, [](const mcp::Object::Member& member) {
    return member.value.text().size() <= ordinary_value_bytes;
  });
  const bool shown_whole = runs_text(approval);

  std::string lines;
  std::size_t left_out = 0;
  for (const auto& [name, value] : members) {
    if (lines.size() >= budget) {
      ++left_out;
      continue;
    }
    const std::size_t room = budget - lines.size();
    const std::string_view shown =
        policy::cut_utf8(value.text(), shown_whole ? room : std::min(room, ordinary_value_bytes));
    lines += "  " + on_one_line(name, shown_name_bytes) + " = " + policy::printable(shown);
    if (const std::size_t cut = value.text().size() - shown.size(); cut > 0) {
      lines += " [" + std::to_string(cut) + " more bytes NOT SHOWN]";
    }
    lines += '\n';
  }
  if (left_out > 0) lines += "  [" + std::to_string(left_out) + " more arguments NOT SHOWN]\n";
  return lines;
}

std::string question_text(const store::Approval& approval) {
  std::string text = "autogate: may the agent make this call?\n\n";
  if (!approval.server.empty()) {
    text += "Server: " + on_one_line(approval.server, shown_name_bytes) + '\n';
  }
  text += "Tool: " + on_one_line(approval.tool, shown_name_bytes) + '\n';
  const std::string arguments = argument_lines(approval, question_argument_bytes);
  if (!arguments.empty()) text += "Arguments, as the agent wrote them:\n" + arguments;
  text += "\nWhy you are asked: " + approval.reason + '\n';
  for (const store::Choice choice : approval.choices) {
    text += '\n' + std::string(name_of(choice)) + ": " +
            policy::printable(choice_in_words(choice, approval));
  }
  return text;
}

std::string refusal_text(const Judgement& judgement) {
  const std::string reason = as_sentence(judgement.reason);
  const std::string blocked = "Blocked by auto mode policy: " + reason;
  const std::string no_way_round = " Do not try to reach the same result another way.";
  switch (judgement.stage) {
    case Stage::guard:
    case Stage::classifier_stage1:
    case Stage::classifier_stage2:
      return blocked + no_way_round +
             " You may go on with unrelated or safer work. If the call is needed, explain that to "
             "the user; repeating the identical call asks them for manual approval.";
    case Stage::own_controls:
      return blocked + no_way_round + " Only the user may do this, and it cannot be approved.";
    case Stage::nobody_to_ask:
      return pending_text(*judgement.approval);
    case Stage::deny_rule:
    case Stage::mode:
    case Stage::person:
    case Stage::hook:
      return "Refused: " + reason + no_way_round;
    case Stage::rate_limit:
      return "Not run, because of a rate limit: " + reason + " Try again in a minute.";
    default:
      return "Not run: " + reason;
  }
}

}  // namespace autogate::gate
