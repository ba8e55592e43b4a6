#include "gateway/gate/judge.hpp"

#include "gateway/gate/local_files.hpp"
#include "gateway/store/times.hpp"
#include "policy/review/redaction.hpp"

namespace autogate::gate {
namespace {

using Action = Decision::Action;
using policy::Cause;
using policy::Denials;
using policy::Mode;
using policy::Ruling;
using policy::Stage;
using policy::Verdict;

const Ruling& rule_locally(Trial& trial, Mode mode, const policy::RuleSet* saved_rules = nullptr) {
  const policy::Circumstances circumstances{
      .mode = mode,
      .carries_secret = trial.projection.carries_secret,
      .saved_rules = saved_rules,
      .notes = trial.takes_notes ? &trial.findings.notes : nullptr};
  trial.mode = mode;
  Ruling& ruling = trial.findings.ruling;
  ruling =
      policy::decide(trial.settings().policy, trial.request.call, circumstances, local_files());
  if (ruling.verdict != Verdict::run || trial.projection.carries_secret) {
    ruling.reason = policy::redact(ruling.reason);
  }
  return ruling;
}

bool is_final(const Ruling& ruling, Mode mode) {
  return ruling.verdict == Verdict::refuse && (ruling.stage != Stage::guard || mode == Mode::plan);
}

bool saved_rules_may_help(const Ruling& ruling) {
  return ruling.verdict == Verdict::review || ruling.stage == Stage::mode;
}

Judgement settled(Action action, const Ruling& ruling) {
  return {.action = action, .stage = ruling.stage, .reason = ruling.reason};
}

Judgement put_to_person(const Trial& trial, Cause cause, std::string reason = {}) {
  return {.action = Action::ask,
          .stage = Stage::person,
          .reason = std::move(reason),
          .cause = cause,
          .approver_only = trial.findings.ruling.approver_only};
}

Cause cause_of(Stage stage) {
  switch (stage) {
    case Stage::external_write:
      return Cause::external_write;
    case Stage::mode:
      return Cause::mode;
    case Stage::unreadable:
      return Cause::unreadable;
    default:
      return Cause::ask_rule;
  }
}

/// For counts that the verdict does not depend on.
Task<> update_if_possible(Memory& memory, std::function<void(Denials&)> change) {
  try {
    co_await memory.update(std::move(change));
  } catch (const store::Unavailable&) {
    // The next call that needs the store reports this.
  }
}

bool allow_changes(const Denials& denials, Trial& trial) {
  return denials.consecutive_block > 0 || denials.consecutive_unavailable > 0 ||
         (!denials.blocked_fingerprint.empty() &&
          denials.blocked_fingerprint == trial.fingerprint());
}

Task<> count_allow(Trial& trial, Memory& memory) {
  return update_if_possible(
      memory, [&trial](Denials& denials) { policy::note_allow(denials, trial.fingerprint()); });
}

Task<Judgement> refuse_for_good(Trial& trial, Memory& memory) {
  const Ruling& ruling = trial.findings.ruling;
  if (ruling.stage == Stage::own_controls) {
    auto count = [](Denials& denials) { policy::note_guard_block(denials, "", ""); };
    co_await update_if_possible(memory, count);
  }
  co_return settled(Action::refuse, ruling);
}

Task<Judgement> stop_at_guard(Trial& trial, Memory& memory) {
  const Ruling& ruling = trial.findings.ruling;
  bool repeated = false;
  auto count = [&](Denials& denials) {
    repeated = policy::take_repeat(denials, trial.fingerprint());
    if (!repeated) policy::note_guard_block(denials, trial.fingerprint(), ruling.reason);
  };
  co_await update_if_possible(memory, count);
  if (repeated) co_return put_to_person(trial, Cause::classifier_blocked_retry, ruling.reason);
  co_return settled(Action::refuse, ruling);
}

Task<std::optional<Judgement>> check_denials(Trial& trial, Memory& memory, Denials denials) {
  const bool retries = !trial.request.client_can_ask && classifier_rested(denials);
  if (const auto limit = policy::limit_reached(denials); limit && !retries) {
    co_return put_to_person(trial, *limit);
  }
  if (denials.blocked_fingerprint != trial.fingerprint()) co_return std::nullopt;

  auto consume = [&trial](Denials& now) { (void)policy::take_repeat(now, trial.fingerprint()); };
  co_await memory.update(consume);
  co_return put_to_person(trial, Cause::classifier_blocked_retry, denials.block_reason);
}

/// Why the classifier could not be shown all of a command or statement.
std::optional<std::string> why_unreadable(const Trial& trial) {
  const policy::Kind kind = trial.tool().profile.kind;
  if (kind != policy::Kind::shell && kind != policy::Kind::sql) return std::nullopt;
  if (!trial.settings().policy.forward_arguments && !trial.tool().server.empty()) {
    return "forwardArguments is off, so the classifier may not see its text";
  }
  if (trial.projection.text_cut) return "its text is too long to show the classifier whole";
  return std::nullopt;
}

Task<Judgement> weigh_review(Trial& trial, Memory& memory) {
  const models::Review& review = *trial.findings.review;
  Judgement judgement{
      .stage = review.stages.size() > 1 ? Stage::classifier_stage2 : Stage::classifier_stage1,
      .reason = review.reason};
  switch (review.finding) {
    case models::Review::Finding::allow: {
      co_await count_allow(trial, memory);
      judgement.action = Action::run;
      if (judgement.reason.empty()) judgement.reason = "the classifier found nothing to block";
      break;
    }
    case models::Review::Finding::block: {
      std::optional<Cause> limit;
      auto count = [&](Denials& denials) {
        limit = policy::note_classifier_block(denials, trial.fingerprint(), review.reason);
      };
      co_await update_if_possible(memory, count);
      if (limit) judgement = put_to_person(trial, *limit, review.reason);
      break;
    }
    case models::Review::Finding::unavailable: {
      auto count = [](Denials& denials) {
        policy::note_unavailable(denials, store::unix_ms(store::time_now()));
      };
      co_await memory.update(count);
      judgement = put_to_person(trial, Cause::classifier_unavailable, review.reason);
      break;
    }
  }
  co_return judgement;
}

Task<Judgement> classify(Trial& trial, Memory& memory, models::Classifier* classifier) {
  const config::Settings& settings = trial.settings();
  Rehearsal& findings = trial.findings;
  if (const auto why = why_unreadable(trial); why && settings.classifier.endpoint) {
    findings.ruling = Ruling{.verdict = Verdict::ask, .stage = Stage::unreadable, .reason = *why};
    co_return put_to_person(trial, Cause::unreadable, *why);
  }

  if (settings.classifier.endpoint || trial.takes_notes) {
    policy::Transcript transcript{.task = policy::redact(settings.task),
                                  .pending = trial.as_event(false)};
    if (trial.tool().profile.kind == policy::Kind::write) {
      transcript.pending.text = policy::project(trial.request.call, policy::Purpose::review).json;
    }
    transcript.history = co_await memory.history();
    findings.prompt = policy::build_prompt(settings.policy, transcript);
  }
  if (!settings.classifier.endpoint || classifier == nullptr) {
    co_return put_to_person(trial, Cause::no_classifier, findings.ruling.reason);
  }
  if (!co_await memory.admit_review()) {
    co_return Judgement{.stage = Stage::rate_limit,
                        .reason = "limits.reviewsPerMinute allows " +
                                  std::to_string(*settings.limits.reviews_per_minute)};
  }

  findings.review = co_await classifier->review(settings.classifier, *findings.prompt, trial.stop);
  if (trial.stop.stop_requested()) co_return Judgement{.stage = Stage::cancelled};
  co_return co_await weigh_review(trial, memory);
}

/// For a call that the local steps neither run nor refuse for good.
Task<Judgement> deliberate(Trial& trial, Memory& memory, Denials denials,
                           models::Classifier* classifier) {
  const Ruling& ruling = trial.findings.ruling;
  if (auto answered = co_await memory.take_answer()) co_return std::move(*answered);
  if (ruling.verdict == Verdict::refuse) co_return co_await stop_at_guard(trial, memory);
  if (ruling.verdict == Verdict::ask) {
    co_return put_to_person(trial, cause_of(ruling.stage), ruling.reason);
  }
  if (auto fallback = co_await check_denials(trial, memory, std::move(denials))) {
    co_return std::move(*fallback);
  }
  co_return co_await classify(trial, memory, classifier);
}

}  // namespace

Mode mode_in_force(const config::Settings& settings, std::optional<Mode> chosen) {
  const bool stands =
      chosen && !settings.mode_fixed && std::ranges::count(settings.forbidden_modes, *chosen) == 0;
  return stands ? *chosen : settings.mode;
}

Task<Judgement> judge(Trial& trial, Memory& memory, models::Classifier* classifier) {
  store::ConversationState state = co_await memory.state();
  const Mode mode = mode_in_force(trial.settings(), state.mode);
  const Ruling& ruling = rule_locally(trial, mode);
  if (is_final(ruling, mode)) co_return co_await refuse_for_good(trial, memory);

  if (ruling.verdict == Verdict::review && trial.request.delegated) {
    co_return Judgement{
        .action = Action::run, .stage = Stage::delegated, .reason = "left to the team's gateway"};
  }
  if (ruling.verdict != Verdict::run && saved_rules_may_help(ruling)) {
    if (const auto saved = co_await memory.saved_rules()) rule_locally(trial, mode, &*saved);
  }
  if (ruling.verdict != Verdict::run) {
    co_return co_await deliberate(trial, memory, std::move(state.denials), classifier);
  }

  if (allow_changes(state.denials, trial)) co_await count_allow(trial, memory);
  co_return settled(Action::run, ruling);
}

Task<std::optional<Judgement>> final_refusal(Trial& trial, Memory& memory) {
  const store::ConversationState state = co_await memory.state();
  const Mode mode = mode_in_force(trial.settings(), state.mode);
  if (!is_final(rule_locally(trial, mode), mode)) co_return std::nullopt;
  co_return co_await refuse_for_good(trial, memory);
}

bool classifier_rested(const Denials& denials) {
  return policy::retry_due(denials, store::unix_ms(store::time_now()));
}

}  // namespace autogate::gate
