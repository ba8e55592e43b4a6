#include "gateway/gate/permission_hooks.hpp"

#include <boost/json/object.hpp>
#include <re2/re2.h>

#include "gateway/store/times.hpp"
#include "mcp/json.hpp"
#include "mcp/log.hpp"
#include "mcp/process.hpp"
#include "policy/review/redaction.hpp"

namespace autogate::gate {
namespace {

bool hook_applies(const config::Hook& hook, const policy::Tool& tool) {
  return hook.matcher.empty() || hook.matcher == "*" ||
         RE2::PartialMatch(policy::rule_name(tool), RE2(hook.matcher, RE2::Quiet));
}

std::string hook_input(const Trial& trial, std::string_view event) {
  boost::json::object fields{{"session_id", trial.request.conversation.id},
                             {"transcript_path", ""},
                             {"cwd", trial.settings().policy.places.start_directory},
                             {"hook_event_name", event},
                             {"timestamp", store::iso_time(store::time_now())},
                             {"permission_mode", name_of(trial.mode)},
                             {"tool_name", policy::rule_name(trial.tool())}};
  if (event == "PermissionDenied") {
    fields["tool_use_id"] = fields["tool_call_id"] = trial.id;
    fields["reason"] = "classifier_blocked";
  }
  mcp::Object input(mcp::Json::of(fields));
  input.set("tool_input", *mcp::Json::parse(std::string(trial.request.call.arguments.text())));
  return std::string(input.to_json().text()) + '\n';
}

/// What each hook that applies, and succeeds, has printed.
Task<std::vector<std::string>> run_hooks(const Trial& trial, const std::vector<config::Hook>& hooks,
                                         std::string event) {
  std::vector<std::string> outputs;
  for (const config::Hook& hook : hooks) {
    if (!hook_applies(hook, trial.tool())) continue;
    std::vector<std::string> command{"/bin/sh", "-c", hook.command};
    auto ran = co_await mcp::run_program(
        std::move(command), trial.settings().policy.places.start_directory,
        hook_input(trial, event), mcp::Clock::now() + hook.timeout, trial.stop);
    if (ran && ran->exit_status == 0) {
      outputs.push_back(std::move(ran->out));
    } else {
      log::warn("the " + event + " hook " + policy::redact(hook.command) + " failed: " +
                (ran ? "exit status " + std::to_string(ran->exit_status) : ran.error().message));
    }
  }
  co_return outputs;
}

HookAnswer hook_denial(const mcp::Object& decision) {
  HookAnswer answer{.message = "a PermissionRequest hook denied it"};
  if (const auto message = decision.string_at("message")) {
    answer.message += ": " + policy::redact(*message);
  }
  if (const mcp::Json* interrupt = decision.find("interrupt");
      interrupt != nullptr && interrupt->is_true()) {
    answer.message += ". Stop, and wait for the user";
  }
  return answer;
}

std::optional<HookAnswer> read_hook_answer(std::string output) {
  const mcp::Result<mcp::Json> printed = mcp::Json::parse(std::move(output));
  if (!printed) return std::nullopt;
  const mcp::Object decision =
      mcp::Object(*printed).object_at("hookSpecificOutput").object_at("decision");
  const std::optional<std::string> behavior = decision.string_at("behavior");
  if (behavior == "deny") return hook_denial(decision);
  if (behavior != "allow") return std::nullopt;

  HookAnswer answer{.allows = true, .message = "a PermissionRequest hook allowed it"};
  const mcp::Json* input = decision.find("updatedInput");
  try {
    if (input != nullptr && !input->is_null()) {
      answer.rewritten = policy::Arguments(input->text(), input->owner());
    }
  } catch (const policy::BadArguments& error) {
    return HookAnswer{.message = std::string("a hook's updatedInput is bad: ") + error.what()};
  }
  return answer;
}

}  // namespace

Task<std::optional<HookAnswer>> ask_permission_hooks(const Trial& trial) {
  std::vector<std::string> outputs =
      co_await run_hooks(trial, trial.settings().permission_request_hooks, "PermissionRequest");
  std::optional<HookAnswer> combined;
  for (std::string& output : outputs) {
    std::optional<HookAnswer> answer = read_hook_answer(std::move(output));
    if (!answer) continue;
    if (!answer->allows) co_return answer;
    if (!combined || answer->rewritten) combined = std::move(answer);
  }
  co_return combined;
}

Task<> tell_denial_hooks(const Trial& trial) {
  co_await run_hooks(trial, trial.settings().permission_denied_hooks, "PermissionDenied");
}

}  // namespace autogate::gate
