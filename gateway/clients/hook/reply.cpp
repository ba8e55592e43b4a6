#include "gateway/clients/hook/reply.hpp"

#include "gateway/clients/hook/last_resort.hpp"
#include "mcp/json.hpp"

namespace autogate::clients {

HookReply reply_in_dialect(const HookForm& form, const Stance& stance) {
  const bool allows = stance.type == Stance::Type::allow;
  if (stance.type == Stance::Type::none || (allows && !form.allow_skips_prompt)) return {};
  if (form.answer == HookForm::Answer::exit_status) {
    return {.status = blocking_status, .err = stance.reason + "\n"};
  }

  std::string_view decision = allows ? "allow" : "deny";
  if (stance.type == Stance::Type::ask && form.can_ask) decision = "ask";
  json::object answer;
  if (form.answer == HookForm::Answer::flat) {
    answer = {{"decision", decision}, {"reason", stance.reason}};
  } else {
    answer["hookSpecificOutput"] = {{"hookEventName", form.tool_event},
                                    {"permissionDecision", decision},
                                    {"permissionDecisionReason", stance.reason}};
  }
  return {.out = std::string(mcp::Json::of(answer).text()) + "\n"};
}

}  // namespace autogate::clients
