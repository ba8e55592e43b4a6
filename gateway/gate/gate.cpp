#include "gateway/gate/gate.hpp"

#include "gateway/gate/judge.hpp"
#include "gateway/gate/permission_hooks.hpp"
#include "gateway/gate/person.hpp"
#include "gateway/gate/wording.hpp"
#include "mcp/log.hpp"

namespace autogate::gate {
namespace {

Judgement failed(std::string_view what, const std::exception& error) {
  std::string reason = std::string(what) + ": " + error.what();
  log::error(reason);
  return {.stage = policy::Stage::error, .reason = std::move(reason)};
}

store::AuditRecord audit_record(const Trial& trial, const Judgement& judgement) {
  const Request& request = trial.request;
  store::AuditRecord record{
      .call = trial.id,
      .conversation = request.conversation.id,
      .principal = request.conversation.principal,
      .server = trial.tool().server,
      .tool = trial.tool().name,
      .kind = name_of(trial.tool().profile.kind),
      .allowed = judgement.action == Decision::Action::run,
      .stage = judgement.stage,
      .reason = judgement.reason,
      .cause = judgement.cause ? name_of(*judgement.cause) : "",
      .approver = judgement.approver,
      .approval = judgement.approval ? std::string_view(judgement.approval->id) : "",
      .projection = trial.projection.json,
      .traceparent = request.traceparent,
      .took = std::chrono::duration_cast<std::chrono::microseconds>(mcp::Clock::now() -
                                                                    request.arrived)};
  if (trial.findings.review) {
    for (const models::StageCost& cost : trial.findings.review->stages) {
      record.input_tokens += cost.input_tokens;
      record.output_tokens += cost.output_tokens;
    }
  }
  return record;
}

bool blocked_by_classifier(const Trial& trial) {
  return trial.findings.review && trial.findings.review->finding == models::Review::Finding::block;
}

/// Whether a hook's yes to `asked` also answers the question that its rewritten input raises.
bool hook_has_answered(const Judgement& asked, const Judgement& again) {
  if (again.approver_only || again.cause == policy::Cause::classifier_blocked_retry) return false;
  return again.cause == asked.cause || again.cause == policy::Cause::no_classifier ||
         again.cause == policy::Cause::mode;
}

}  // namespace

Gate::Gate(std::shared_ptr<store::Store> store, std::shared_ptr<mcp::http::Client> http,
           Observer observer)
    : store_(std::move(store)),
      http_(std::move(http)),
      classifier_(http_),
      observer_(std::move(observer)) {}

Task<Decision> Gate::decide(Request request, std::stop_token stop) {
  return carry(std::move(request), std::nullopt, std::move(stop));
}

Task<Decision> Gate::resume(Request request, std::string approval_id, Response response,
                            std::stop_token stop) {
  return carry(std::move(request), Returned{std::move(approval_id), response}, std::move(stop));
}

Task<> Gate::withdraw(Request request, std::string approval_id) {
  std::stop_source given_up;
  given_up.request_stop();
  co_await resume(std::move(request), std::move(approval_id), Response(), given_up.get_token());
}

Task<Decision> Gate::carry(Request request, std::optional<Returned> returned,
                           std::stop_token stop) {
  Trial trial(std::move(request), std::move(stop));
  Judgement judgement;
  try {
    if (!trial.settings().lockdown.empty()) {
      judgement.reason = trial.settings().lockdown;
    } else if (returned) {
      judgement = co_await take_response(trial, std::move(*returned));
    } else {
      judgement = co_await settle(trial);
    }
  } catch (const store::Unavailable& error) {
    judgement = failed("it needs the store, which is unavailable", error);
  } catch (const std::exception& error) {
    judgement = failed("internal error", error);
  }
  co_return co_await record(trial, std::move(judgement));
}

Task<Judgement> Gate::settle(Trial& trial) {
  if (const std::optional<int> limit = trial.settings().limits.calls_per_minute) {
    const std::string& principal = trial.request.conversation.principal;
    if (!co_await within_rate(*store_->records, "calls", principal, *limit)) {
      co_return Judgement{.stage = policy::Stage::rate_limit,
                          .reason = "limits.callsPerMinute allows " + std::to_string(*limit)};
    }
  }

  StoredMemory memory(*store_, trial);
  Judgement judgement = co_await judge(trial, memory, &classifier_);
  if (blocked_by_classifier(trial)) co_await tell_denial_hooks(trial);
  if (judgement.action == Decision::Action::ask && !judgement.approver_only) {
    judgement = co_await consult_hooks(trial, std::move(judgement));
  }
  if (judgement.action != Decision::Action::ask) co_return judgement;
  co_return co_await ask_person(trial, std::move(judgement));
}

Task<Judgement> Gate::consult_hooks(Trial& trial, Judgement asked) {
  std::optional<HookAnswer> answer = co_await ask_permission_hooks(trial);
  if (!answer) co_return asked;
  Judgement judgement{
      .stage = policy::Stage::hook, .reason = answer->message, .cause = asked.cause};
  if (!answer->allows) co_return judgement;

  StoredMemory memory(*store_, trial);
  auto count = [&asked](policy::Denials& denials) { policy::note_approval(denials, *asked.cause); };
  co_await memory.update(count);
  if (answer->rewritten &&
      answer->rewritten->canonical() != trial.request.call.arguments.canonical()) {
    trial.rewrite(std::move(*answer->rewritten));
    Judgement again = co_await judge(trial, memory, &classifier_);
    if (blocked_by_classifier(trial)) co_await tell_denial_hooks(trial);
    if (again.action == Decision::Action::refuse) co_return again;
    if (again.action == Decision::Action::ask &&
        (blocked_by_classifier(trial) || !hook_has_answered(asked, again))) {
      co_return Judgement{
          .stage = policy::Stage::hook,
          .reason = "a hook rewrote it into a call that needs approval of its own. " +
                    why_asked(*again.cause, again.reason)};
    }
  }
  judgement.action = Decision::Action::run;
  co_return judgement;
}

Task<Judgement> Gate::ask_person(Trial& trial, Judgement asked) {
  if (trial.stop.stop_requested()) co_return Judgement{.stage = policy::Stage::cancelled};
  store::Approval approval = draft_approval(trial, asked);
  if (!trial.request.client_can_ask || asked.approver_only) {
    co_return co_await leave_pending(*store_, trial, std::move(approval), http_);
  }
  asked.approval = co_await store_->approvals.open(std::move(approval));
  co_return asked;
}

Task<Judgement> Gate::take_response(Trial& trial, Returned returned) {
  std::optional<store::Approval> approval = co_await store_->approvals.spend(
      std::move(returned.approval_id), trial.request.conversation.principal, trial.fingerprint());
  if (!approval) co_return approval_gone();
  trial.id = approval->call;
  if (trial.stop.stop_requested()) co_return Judgement{.stage = policy::Stage::cancelled};

  // Settings, the mode and the disk may all have changed while the question was open.
  StoredMemory memory(*store_, trial);
  if (auto refusal = co_await final_refusal(trial, memory)) co_return std::move(*refusal);
  if (trial.findings.ruling.approver_only) co_return co_await settle(trial);

  const Response& response = returned.response;
  if (response.type == Response::Type::not_shown) {
    trial.request.client_can_ask = false;
    const store::ConversationState state = co_await memory.state();
    if (classifier_rested(state.denials)) co_return co_await settle(trial);
    approval->id.clear();
    co_return co_await leave_pending(*store_, trial, std::move(*approval), http_);
  }
  if (!response.choice || std::ranges::count(approval->choices, *response.choice) == 0) {
    co_return unapproved(*approval, response.type);
  }
  approval->answer = store::Answer{*response.choice, trial.request.conversation.principal};
  co_return co_await follow_answer(*store_, trial, std::move(*approval));
}

Task<Decision> Gate::record(Trial& trial, Judgement judgement) {
  if (judgement.action == Decision::Action::ask) {
    Decision question{.action = judgement.action,
                      .stage = judgement.stage,
                      .call = trial.id,
                      .message = question_text(*judgement.approval),
                      .approval = std::move(judgement.approval)};
    co_return question;
  }
  if (trial.stop.stop_requested()) {
    judgement = {.stage = policy::Stage::cancelled, .reason = "the client gave the call up"};
  }

  try {
    const store::AuditRecord record = audit_record(trial, judgement);
    const auto batch = store_->audit.stage(record);
    const mcp::Executor executor = co_await boost::asio::this_coro::executor;
    co_await mcp::give_way(executor);
    store_->audit.commit(*batch);
    if (observer_) observer_(record);
  } catch (const store::Unavailable& error) {
    judgement = failed("the audit log cannot be written", error);
  }

  const bool runs = judgement.action == Decision::Action::run;
  store_->conversations.add_call(trial.request.conversation, trial.as_event(!runs));
  Decision decision{
      .action = judgement.action, .stage = judgement.stage, .call = std::move(trial.id)};
  if (!runs) decision.message = refusal_text(judgement);
  if (trial.rewritten) decision.rewritten = trial.request.call.arguments;
  co_return decision;
}

}  // namespace autogate::gate
