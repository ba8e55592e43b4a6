#include "gateway/gate/person.hpp"

#include "config/profiles.hpp"
#include "gateway/gate/local_files.hpp"
#include "gateway/gate/saved_rules.hpp"
#include "gateway/gate/webhook.hpp"
#include "gateway/gate/wording.hpp"
#include "policy/review/redaction.hpp"

namespace autogate::gate {
namespace {

using store::Choice;

bool offers_switch(const Trial& trial, policy::Cause cause) {
  const config::Settings& settings = trial.settings();
  return (cause == policy::Cause::classifier_unavailable ||
          cause == policy::Cause::consecutive_unavailable) &&
         !settings.mode_fixed && !trial.request.conversation.transient &&
         std::ranges::count(settings.forbidden_modes, policy::Mode::manual) == 0;
}

std::vector<std::string> rules_to_offer(const Trial& trial, policy::Cause cause) {
  const bool ordinary = cause == policy::Cause::mode || cause == policy::Cause::no_classifier;
  // A rule for a call with a secret would have to spell the secret.
  if (!ordinary || !saves_rules(trial.settings()) || trial.projection.carries_secret) return {};
  return policy::narrowest_rules(trial.settings().policy, trial.request.call, local_files());
}

mcp::Deadline end_of_hold(const store::Approval& approval, const config::Settings& settings) {
  const auto left = approval.created + settings.approvals.wait - std::chrono::system_clock::now();
  return mcp::Clock::now() + left;
}

}  // namespace

store::Approval draft_approval(Trial& trial, const Judgement& asked) {
  const auto now = std::chrono::system_clock::now();
  store::Approval approval{.call = trial.id,
                           .conversation = trial.request.conversation,
                           .fingerprint = trial.fingerprint(),
                           .server = trial.tool().server,
                           .tool = trial.tool().name,
                           .kind = std::string(name_of(trial.tool().profile.kind)),
                           .arguments = policy::redact(trial.request.call.arguments),
                           .cause = std::string(name_of(*asked.cause)),
                           .reason = why_asked(*asked.cause, asked.reason),
                           .choices = {Choice::reject, Choice::allow_once},
                           .rules_to_save = rules_to_offer(trial, *asked.cause),
                           .approver_only = asked.approver_only,
                           .created = now - (mcp::Clock::now() - trial.request.arrived),
                           .expires = now + trial.settings().approvals.lifetime};
  if (offers_switch(trial, *asked.cause)) {
    approval.choices.push_back(Choice::switch_to_default);
    approval.rules_restored = config::suspended_rules(trial.settings(), {trial.tool()});
  }
  if (!approval.rules_to_save.empty()) approval.choices.push_back(Choice::allow_always);
  return approval;
}

Task<Judgement> leave_pending(store::Store& store, Trial& trial, store::Approval approval,
                              std::shared_ptr<mcp::http::Client> http) {
  const config::Settings& settings = trial.settings();
  const mcp::Deadline deadline = end_of_hold(approval, settings);
  approval.listed = true;
  approval = co_await store.approvals.open(std::move(approval));

  bool attended = !settings.approvals.webhook.empty();
  if (attended) {
    const mcp::Executor executor = co_await boost::asio::this_coro::executor;
    mcp::spawn(executor, call_webhook(std::move(http), trial.request.settings, approval));
  } else {
    attended = co_await store.approvals.watched();
  }

  mcp::Wake wake = mcp::Wake::timed_out;
  if (attended) wake = co_await store.approvals.wait(approval.id, deadline, trial.stop);
  if (wake == mcp::Wake::timed_out && !trial.stop.stop_requested()) {
    co_return Judgement{.stage = policy::Stage::nobody_to_ask,
                        .reason = approval.reason,
                        .cause = policy::cause_named(approval.cause),
                        .approval = approval};
  }

  std::optional<store::Approval> spent = co_await store.approvals.spend(
      approval.id, approval.conversation.principal, approval.fingerprint);
  if (trial.stop.stop_requested()) co_return Judgement{.stage = policy::Stage::cancelled};
  if (!spent || !spent->answer) co_return approval_gone();
  co_return co_await follow_answer(store, trial, std::move(*spent));
}

Task<Judgement> follow_answer(store::Store& store, Trial& trial, store::Approval approval) {
  const Choice choice = approval.answer->choice;
  Judgement judgement{.stage = policy::Stage::person,
                      .reason = "a person rejected it",
                      .cause = policy::cause_named(approval.cause),
                      .approver = approval.answer->by};
  if (choice == Choice::reject) co_return judgement;

  if (choice == Choice::allow_always) {
    co_await save_rules(*store.records, trial.request, approval.rules_to_save);
  }
  auto count = [&](store::ConversationState& state) {
    policy::note_approval(state.denials, judgement.cause.value_or(policy::Cause::ask_rule));
    if (choice == Choice::switch_to_default) state = {.mode = policy::Mode::manual};
  };
  co_await store.conversations.update(trial.request.conversation, count);
  judgement.action = Decision::Action::run;
  judgement.reason = "a person chose " + std::string(name_of(choice));
  co_return judgement;
}

Judgement unapproved(const store::Approval& approval, Response::Type response) {
  const std::string what = response == Response::Type::declined
                               ? "the client declined the question"
                               : "the client's answer held none of the choices offered";
  return {.stage = policy::Stage::person,
          .reason = what + ". If it never showed one, the user can permit the call with " +
                    std::string(setting_to_permit(approval)),
          .cause = policy::cause_named(approval.cause)};
}

Judgement approval_gone() {
  return {.stage = policy::Stage::person,
          .reason = "its approval has expired or has already been used"};
}

}  // namespace autogate::gate
