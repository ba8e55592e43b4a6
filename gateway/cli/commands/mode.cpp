#include <algorithm>
#include <iostream>

#include "gateway/cli/options.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/gate/judge.hpp"
#include "gateway/store/times.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

using Summaries = std::vector<store::ConversationSummary>;

/// Those that `id` names, in whole or by its start; without it, the running ones or `all`.
Summaries conversations_meant(Summaries known, const std::optional<std::string>& id, bool all) {
  const bool is_whole = std::ranges::any_of(
      known, [&id](const auto& summary) { return summary.conversation.id == id; });
  std::erase_if(known, [&](const store::ConversationSummary& summary) {
    if (!id) return !all && !summary.running;
    return is_whole ? summary.conversation.id != id : !summary.conversation.id.starts_with(*id);
  });
  if (id && known.empty()) throw std::runtime_error("no conversation's id starts with " + *id);
  return known;
}

mcp::Task<> print_modes(store::Store& store, const config::Settings& settings, Summaries meant) {
  std::vector<std::vector<std::string>> rows;
  for (const store::ConversationSummary& summary : meant) {
    const store::Conversation& conversation = summary.conversation;
    const store::ConversationState state = co_await store.conversations.state(conversation);
    const std::string owner =
        conversation.principal == gate::local_principal ? "" : " (" + conversation.principal + ")";
    rows.push_back(
        {shortened(policy::printable(conversation.id + owner), 70),
         std::string(name_of(gate::mode_in_force(settings, state.mode))),
         std::to_string(state.denials.total_block),
         rough_duration(store::time_now() - summary.last_active) + " ago",
         shortened(policy::printable(summary.last_message.empty() ? summary.last_tool
                                                                  : summary.last_message),
                   50)});
  }
  if (rows.empty()) {
    std::cout << "No conversation is running. New ones start in " << name_of(settings.mode)
              << " mode.\n";
  } else {
    std::cout << table({"CONVERSATION", "MODE", "BLOCKS", "ACTIVE", "LATEST"}, std::move(rows));
  }
}

void require_changeable(const config::Settings& settings, policy::Mode mode) {
  if (settings.mode_fixed) {
    throw std::runtime_error("managed settings fix the mode at " +
                             std::string(name_of(settings.mode)));
  }
  if (std::ranges::count(settings.forbidden_modes, mode) > 0) {
    throw std::runtime_error("managed settings forbid " + std::string(name_of(mode)) + " mode");
  }
}

mcp::Task<> show_or_change_mode(const Invocation& invocation) {
  const auto settings = tolerant_settings(invocation);
  const auto mode = policy::mode_named(invocation.value("MODE").value_or(""));
  if (mode) require_changeable(*settings, *mode);

  store::Store store(*settings);
  Summaries known = co_await store.conversations.list();
  const Summaries meant = conversations_meant(std::move(known), invocation.value("CONVERSATION"),
                                              invocation.has("--all"));
  if (!mode || meant.size() > 1) co_await print_modes(store, *settings, meant);
  if (!mode) co_return;
  if (meant.size() != 1) {
    throw std::runtime_error(meant.empty() ? "no conversation is running"
                                           : "say which: autogate mode MODE CONVERSATION");
  }

  const auto start_afresh = [mode](store::ConversationState& state) { state = {.mode = mode}; };
  co_await store.conversations.update(meant[0].conversation, start_afresh);
  std::cout << "Conversation " << policy::printable(meant[0].conversation.id) << " is now in "
            << name_of(*mode) << " mode, and its counters are reset.\n";
}

int run_mode(const Invocation& invocation) {
  mcp::run_to_end(show_or_change_mode(invocation));
  return 0;
}

}  // namespace

Command mode_command() {
  return {
      .name = "mode",
      .summary = "List the running conversations, or change the mode of one",
      .parameters = {{.name = "MODE", .help = "The mode to change to", .choices = mode_choices()},
                     {.name = "CONVERSATION",
                      .help = "Its id or the start of it (default: the only one running)"},
                     {.name = "--all", .help = "List those that have ended too"}},
      .run = run_mode};
}

}  // namespace autogate::cli
