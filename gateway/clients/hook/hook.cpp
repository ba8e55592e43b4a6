#include "gateway/clients/hook/hook.hpp"

#include <array>
#include <filesystem>

#include <unistd.h>

#include "gateway/clients/hook/last_resort.hpp"
#include "gateway/clients/hook/visit.hpp"
#include "gateway/gate/gate.hpp"
#include "mcp/await_value.hpp"
#include "policy/text.hpp"

namespace autogate::clients {
namespace {

/// Clients show this to the user and go on. A block would throw their prompt away.
constexpr int warning_status = 1;

/// Node gives its children sockets, which cannot be opened again by name.
std::string read_payload() {
  const std::size_t limit = config::Limits().message_bytes;
  std::string payload;
  std::array<char, 16384> chunk;
  while (const ssize_t count = ::read(STDIN_FILENO, chunk.data(), chunk.size())) {
    if (count < 0)
      throw std::system_error(errno, std::generic_category(), "cannot read the hook's input");
    payload.append(chunk.data(), static_cast<std::size_t>(count));
    if (payload.size() > limit) {
      throw std::length_error("the hook's input is over the limit of " + std::to_string(limit) +
                              " bytes");
    }
  }
  return payload;
}

/// OpenCode gives a sub-agent a session of its own. If it has not said whose, the task tells.
Task<std::string> conversation_of(Visit& visit) {
  const HookEvent& event = visit.event;
  if (event.root_session) co_return *event.root_session;
  store::Records& records = *visit.store->records;
  const std::string key = "sub-agent:" + event.session;
  std::optional<std::string> parent = co_await records.get(key);
  if (!parent && event.type == HookEvent::Type::prompt) {
    UserWords words(visit.store, event.session);
    parent = co_await words.author_of(event.prompt);
    if (parent) co_await records.put(key, *parent, std::chrono::hours(24 * 7));
  }
  co_return parent.value_or(event.session);
}

/// Qwen Code has moved on, so whatever its prompt asked about and has not come was rejected.
Task<> void_open_questions(Visit& visit) {
  const std::vector<ExpectedCall> calls = co_await visit.board.withdraw_questions();
  for (const ExpectedCall& call : calls) {
    const std::optional<store::Approval> asked = co_await visit.store->approvals.spend(
        call.approval, std::string(gate::local_principal), call.fingerprint);
    if (!asked) continue;
    visit.store->audit.decided({.call = asked->call,
                                .conversation = call.conversation,
                                .principal = gate::local_principal,
                                .server = asked->server,
                                .tool = asked->tool,
                                .kind = asked->kind,
                                .stage = policy::Stage::person,
                                .reason = "the client's prompt got no yes",
                                .cause = asked->cause,
                                .approval = asked->id,
                                .projection = call.projection});
  }
}

/// So that `autogate mode` finds this conversation, and not the idle ones of its gateways.
Task<> show_as_running(Visit& visit) {
  store::Conversations& conversations = visit.store->conversations;
  const std::vector<GatedServer> servers = co_await visit.board.gated_servers();
  for (const GatedServer& server : servers) co_await conversations.note_hooked(server.gateway);
  if (visit.client.hooks->runs_many_sessions) co_return;
  const store::Conversation conversation{std::string(gate::local_principal), visit.conversation};
  co_await conversations.announce(conversation, visit.process);
}

Task<> on_turn(Visit& visit) {
  const HookForm& form = *visit.client.hooks;
  const HookEvent& event = visit.event;
  if (form.can_ask) co_await void_open_questions(visit);
  if (event.in_sub_agent || visit.conversation != event.session) co_return;
  co_await visit.board.set_latest_conversation(visit.conversation);
  const bool has_words = event.type == HookEvent::Type::prompt && !event.prompt.empty();
  if (has_words || event.type == HookEvent::Type::session_start) co_await show_as_running(visit);
  if (!has_words) co_return;
  Prompt prompt{.text = event.prompt,
                .id = event.prompt_id,
                .is_doubtful = form.marks_origin_in_transcript,
                .transcript = event.transcript};
  UserWords words(visit.store, visit.conversation);
  co_await words.add(std::move(prompt));
}

Task<Stance> attend(Visit& visit) {
  const HookEvent& event = visit.event;
  co_await visit.traces.note_fired(event.name);
  visit.conversation = co_await conversation_of(visit);
  Stance stance;
  if (event.type == HookEvent::Type::tool_call) {
    stance = co_await on_tool_call(visit);
  } else if (event.type == HookEvent::Type::tool_ran) {
    co_await on_tool_ran(visit);
  } else {
    co_await on_turn(visit);
  }
  co_await visit.store->conversations.flush();
  co_return stance;
}

/// This becomes the workspace, so it must never be a directory that the agent has chosen.
std::string project_of(const HookForm& form, const HookEvent& event) {
  if (form.agent_chooses_cwd) return std::filesystem::current_path();
  const std::string named = variable(form.project_variable);
  return named.starts_with('/') ? named : event.directory;
}

Stance stance_on(const HookOptions& options, const Client& client, HookEvent event) {
  if (event.type == HookEvent::Type::unreadable && options.builtin_tools) {
    throw std::runtime_error("the hook's input is not of a shape that autogate knows from " +
                             std::string(client.title));
  }
  if (event.type == HookEvent::Type::unreadable || event.type == HookEvent::Type::other) return {};

  if (!event.directory.starts_with('/')) event.directory = std::filesystem::current_path();
  const auto settings = config::load({.config_file = options.config_file,
                                      .start_directory = project_of(*client.hooks, event),
                                      .tolerant = true});
  const auto store = std::make_shared<store::Store>(*settings);
  const mcp::platform::ProcessInfo process = client_process();
  Visit visit{options,
              client,
              event,
              process,
              settings,
              store,
              Noticeboard(store->records, process),
              Traces(store->records, client.name)};
  return mcp::await_value(attend(visit));
}

}  // namespace

HookReply run_hook(const HookOptions& options) {
  int failure = blocking_status;
  on_fatal_failure_exit_with(failure);
  try {
    const Client& client = client_named(options.client);
    HookEvent event = read_event(client.hooks.value(), read_payload());
    if (event.type != HookEvent::Type::tool_call && event.type != HookEvent::Type::unreadable) {
      failure = warning_status;
      on_fatal_failure_exit_with(failure);
    }
    return reply_in_dialect(*client.hooks, stance_on(options, client, std::move(event)));
  } catch (const std::exception& error) {
    const std::string opening =
        failure == blocking_status ? "Not run, since autogate could not judge it: " : "autogate: ";
    return {.status = failure, .err = opening + policy::printable_lines(error.what()) + "\n"};
  }
}

}  // namespace autogate::clients
