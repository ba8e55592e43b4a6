#include <algorithm>

#include <boost/asio/this_coro.hpp>

#include "gateway/clients/hook/last_resort.hpp"
#include "gateway/clients/hook/visit.hpp"
#include "gateway/gate/gate.hpp"
#include "gateway/gate/local_files.hpp"
#include "policy/path.hpp"
#include "policy/review/projection.hpp"
#include "policy/review/redaction.hpp"

namespace autogate::clients {
namespace {

using Action = gate::Decision::Action;

/// Qwen Code turns a hook's question into a denial unless a person is at its screen.
bool is_headless(const mcp::platform::ProcessInfo& process) {
  const std::vector<std::string>& words = process.command_line;
  const auto gives_prompt = [](const std::string& word) {
    return word == "-p" || word == "--prompt" || word.starts_with("--prompt=");
  };
  if (std::ranges::any_of(words, gives_prompt)) return true;
  const auto program = std::ranges::find_if(words, [](const std::string& word) {
    return policy::last_name(word) == "qwen" || word.find("/qwen-code/") != std::string::npos;
  });
  if (program == words.end() || std::ranges::count(words, "--acp") > 0) return false;
  // A sentence that is not the value of `-i` is a prompt too.
  const auto sentence = std::find_if(program + 1, words.end(), [](const std::string& word) {
    return word.find(' ') != std::string::npos;
  });
  const bool has_query =
      sentence != words.end() && sentence[-1] != "-i" && sentence[-1] != "--prompt-interactive";
  return has_query || !mcp::platform::reads_terminal(process.pid);
}

/// A sub-agent may be running in the background, where it has no prompt either.
bool client_can_ask(const Visit& visit) {
  return visit.client.hooks->can_ask && !visit.event.in_sub_agent && !is_headless(visit.process);
}

policy::Call call_of(const Visit& visit, std::shared_ptr<const policy::Tool> tool) {
  return {std::move(tool), policy::Arguments(visit.event.input.text(), visit.event.input.owner())};
}

/// A held call must be let go before the hook's deadline, whatever `waitSeconds` says.
std::shared_ptr<const config::Settings> with_short_wait(
    std::shared_ptr<const config::Settings> settings) {
  constexpr std::chrono::seconds longest = hook_deadline - std::chrono::seconds(4);
  if (settings->approvals.wait <= longest) return settings;
  auto shortened = std::make_shared<config::Settings>(*settings);
  shortened->approvals.wait = longest;
  return shortened;
}

gate::Request request_for(const Visit& visit, policy::Call call) {
  return {.settings = with_short_wait(visit.settings),
          .conversation = {std::string(gate::local_principal), visit.conversation},
          .call = std::move(call),
          .client_can_ask = client_can_ask(visit)};
}

Task<gate::Gate> make_gate(std::shared_ptr<store::Store> store) {
  const mcp::Executor executor = co_await boost::asio::this_coro::executor;
  co_return gate::Gate(std::move(store), std::make_shared<mcp::http::Client>(executor));
}

/// The client runs the arguments that it has, so others cannot be let through in their place.
void refuse_if_rewritten(gate::Decision& decision, const policy::Call& call) {
  if (decision.action != Action::run || !decision.rewritten ||
      decision.rewritten->canonical() == call.arguments.canonical())
    return;
  decision.action = Action::refuse;
  decision.message = "Not run: a PermissionRequest hook permits it only with these arguments: " +
                     policy::redact(*decision.rewritten);
}

/// Carries the call through the gate, and leaves word of a yes or a question for whoever sees the
/// call next: its gateway, or for the client's own tool the hook that follows it.
Task<Stance> judge_here(Visit& visit, gate::Request request) {
  const policy::Call call = request.call;
  gate::Gate gate = co_await make_gate(visit.store);
  gate::Decision decision = co_await gate.decide(std::move(request), std::stop_token());
  refuse_if_rewritten(decision, call);
  if (decision.action == Action::refuse) co_return Stance{Stance::Type::deny, decision.message};

  const bool asks = decision.action == Action::ask;
  if (asks || !call.tool->server.empty()) {
    ExpectedCall expected{.conversation = visit.conversation,
                          .fingerprint = policy::fingerprint(call),
                          .approval = asks ? decision.approval->id : "",
                          .cleared_as = asks ? "" : decision.call,
                          .projection = asks ? policy::project(call).json : ""};
    co_await visit.board.expect(call, "", std::move(expected));
  }
  if (asks) co_return Stance{Stance::Type::ask, "autogate: " + decision.approval->reason};
  // The prompt of any other tool may be what the tool is for, such as the approval of a plan.
  const policy::Kind kind = call.tool->profile.kind;
  if (kind == policy::Kind::safe || kind == policy::Kind::opaque) co_return Stance();
  co_return Stance{Stance::Type::allow, "autogate allows it"};
}

void record_as_prior(const Visit& visit, const policy::Call& call) {
  visit.store->conversations.add_call(
      {std::string(gate::local_principal), visit.conversation},
      {.tool = policy::rule_name(*call.tool), .text = policy::project(call).json});
}

/// Without the rules, since a deny rule, which does not bind this call, would hide the finding.
bool touches_own_controls(const Visit& visit, const policy::Call& call) {
  const policy::Policy bare{.places = visit.settings->policy.places};
  const policy::Ruling ruling =
      policy::decide(bare, call, {.mode = policy::Mode::yolo}, gate::local_files());
  return ruling.stage == policy::Stage::own_controls;
}

Task<Stance> on_own_tool(Visit& visit, policy::Call call) {
  if (call.tool->profile.kind == policy::Kind::agent) {
    UserWords words(visit.store, visit.conversation);
    const json::value* prompt = call.arguments.tree().if_contains(call.tool->profile.prompt);
    if (prompt != nullptr) co_await words.note_agents_own(text_of(*prompt));
  }
  if (visit.options.builtin_tools || touches_own_controls(visit, call)) {
    co_return co_await judge_here(visit, request_for(visit, std::move(call)));
  }
  record_as_prior(visit, call);
  co_return Stance();
}

bool is_delegated(const config::Settings& settings, const std::string& server) {
  const auto delegates = [&](const config::Server& entry) {
    return entry.name == server && entry.delegate;
  };
  return std::ranges::any_of(settings.servers, delegates) ||
         std::ranges::any_of(settings.described, delegates);
}

Task<Stance> on_gated_tool(Visit& visit, GatedTool gated) {
  const policy::Call call = call_of(visit, gated.offered.tool);
  // This also replaces what a prompt about the same call may have left.
  ExpectedCall expected{.conversation = visit.conversation};
  const std::string call_id = visit.client.hooks->allow_skips_prompt ? visit.event.call_id : "";
  co_await visit.board.expect(call, call_id, std::move(expected));
  if (!client_can_ask(visit)) co_return Stance{Stance::Type::allow, "autogate's gateway judges it"};

  // Only the hook can bring up this client's prompt, so it judges in the gateway's stead.
  gated.options.tolerant = true;
  visit.settings = config::load(gated.options);
  if (is_delegated(*visit.settings, call.tool->server)) co_return Stance();
  gate::Request request = request_for(visit, call);
  request.definition = gated.offered.definition;
  co_return co_await judge_here(visit, std::move(request));
}

Task<Stance> on_server_tool(Visit& visit, policy::Call call) {
  const HookForm& form = *visit.client.hooks;
  const auto servers =
      co_await visit.board.gated_servers(visit.event.tool.substr(form.mcp_prefix.size()));
  if (auto gated = gated_tool(form, visit.event, servers)) {
    co_return co_await on_gated_tool(visit, std::move(*gated));
  }
  // No gateway is known to stand before it, so the client's own prompt must stay.
  ExpectedCall expected{.conversation = visit.conversation};
  co_await visit.board.expect(call, visit.event.call_id, std::move(expected));
  co_await visit.traces.note_ungated(call.tool->server);
  record_as_prior(visit, call);
  co_return Stance();
}

policy::Call named_call(const Visit& visit) {
  std::optional<policy::Tool> tool = builtin_tool(visit.client, visit.event);
  if (!tool) tool = opaque_tool(*visit.client.hooks, visit.event);
  return call_of(visit, std::make_shared<const policy::Tool>(std::move(*tool)));
}

}  // namespace

Task<Stance> on_tool_call(Visit& visit) {
  // After `/clear` an older conversation's background agent still calls tools: it is not the
  // latest.
  const std::optional<std::string> latest = co_await visit.board.latest_conversation();
  if (!latest) co_await visit.board.set_latest_conversation(visit.conversation);
  UserWords words(visit.store, visit.conversation);
  co_await words.settle();

  const policy::Call call = named_call(visit);
  Stance stance;
  if (call.tool->server.empty()) {
    stance = co_await on_own_tool(visit, call);
  } else {
    stance = co_await on_server_tool(visit, call);
  }
  // An allow would lift the client's own plan mode too.
  if (stance.type == Stance::Type::allow && visit.event.in_plan_mode) co_return Stance();
  co_return stance;
}

Task<> on_tool_ran(Visit& visit) {
  const policy::Call call = named_call(visit);
  if (!call.tool->server.empty()) co_return;
  const std::optional<ExpectedCall> asked = co_await visit.board.claim(call);
  if (!asked || asked->approval.empty()) co_return;
  gate::Gate gate = co_await make_gate(visit.store);
  const gate::Response yes{gate::Response::Type::chosen, store::Choice::allow_once};
  gate::Request request = request_for(visit, call);
  co_await gate.resume(std::move(request), asked->approval, yes, std::stop_token());
}

}  // namespace autogate::clients
