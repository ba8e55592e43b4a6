#include "gateway/clients/hook/event.hpp"

#include <algorithm>

#include "mcp/json_text.hpp"
#include "policy/call.hpp"
#include "policy/text.hpp"

namespace autogate::clients {
namespace {

using Type = HookEvent::Type;

std::string string_in(const mcp::Object& object, std::string_view key) {
  return object.string_at(key).value_or("");
}

mcp::Json json_in(const mcp::Object& object, std::string_view key) {
  const mcp::Json* found = object.find(key);
  return found != nullptr ? *found : mcp::Json();
}

std::string persons_part(const HookForm& form, std::string_view prompt) {
  if (!form.prompt_ends_at.empty()) prompt = prompt.substr(0, prompt.find(form.prompt_ends_at));
  prompt = policy::trim(prompt);
  if (prompt.starts_with("<task-notification>")) return "";
  // Gemini CLI puts what other hooks print in front.
  constexpr std::string_view context_end = "</hook_context>";
  const std::size_t end =
      prompt.starts_with("<hook_context>") ? prompt.rfind(context_end) : std::string_view::npos;
  if (end != std::string_view::npos) prompt = policy::trim(prompt.substr(end + context_end.size()));
  return std::string(prompt);
}

HookEvent command_event(const HookForm& form, const mcp::Object& payload) {
  HookEvent event{.name = string_in(payload, "hook_event_name"),
                  .session = string_in(payload, "session_id"),
                  .in_sub_agent = !string_in(payload, "agent_id").empty(),
                  .in_plan_mode = string_in(payload, "permission_mode") == "plan",
                  .transcript = string_in(payload, "transcript_path"),
                  .prompt = persons_part(form, string_in(payload, form.prompt_key)),
                  .prompt_id = string_in(payload, "prompt_id"),
                  .tool = string_in(payload, "tool_name"),
                  .server = string_in(payload.object_at("mcp_server"), "name"),
                  .input = json_in(payload, "tool_input"),
                  .call_id = string_in(payload, "tool_use_id")};
  event.root_session = event.session;
  if (const mcp::Object origin = payload.object_at("mcp_context"); !origin.empty()) {
    event.server = string_in(origin, "server_name");
    event.tool = std::string(form.mcp_prefix) + event.server + std::string(form.mcp_separator) +
                 string_in(origin, "tool_name");
  }
  return event;
}

/// Files that a prompt mentions come as synthetic parts.
std::string typed_text(const mcp::Json& parts) {
  std::vector<std::string> texts;
  for (const mcp::Json& element : parts.elements()) {
    const mcp::Object part(element);
    if (string_in(part, "type") != "text" || json_in(part, "synthetic").is_true()) continue;
    texts.push_back(string_in(part, "text"));
  }
  return policy::join(texts, "\n");
}

/// OpenCode's `SERVER_TOOL` looks like the name of any other tool.
bool is_of_no_server(const std::string& tool, const mcp::Json* servers) {
  return servers != nullptr &&
         std::ranges::none_of(servers->elements(), [&](const mcp::Json& name) {
           return tool.starts_with(policy::rule_spelling(name.as_string().value_or("")) + "_");
         });
}

HookEvent plugin_event(const HookForm& form, const mcp::Object& payload) {
  const mcp::Object input = payload.object_at("input");
  const mcp::Object output = payload.object_at("output");
  return {.name = string_in(payload, "callback"),
          .session = string_in(input, "sessionID"),
          .root_session = payload.string_at("root"),
          .prompt = persons_part(form, typed_text(json_in(output, "parts"))),
          .tool = string_in(input, "tool"),
          .is_own_tool = is_of_no_server(string_in(input, "tool"), payload.find("servers")),
          .input = json_in(output, "args")};
}

bool comes_after_call(std::string_view event) {
  return event.starts_with("Post") || event.starts_with("After") || event.starts_with("Permission");
}

Type type_of(const HookForm& form, const HookEvent& event) {
  if (event.name.empty()) return Type::unreadable;
  const bool is_whole_call =
      !event.session.empty() && !event.tool.empty() && event.input.is_object();
  if (event.name == form.tool_event) return is_whole_call ? Type::tool_call : Type::unreadable;
  if (is_whole_call && std::ranges::count(form.ran_events, event.name) > 0) return Type::tool_ran;
  if (!event.tool.empty() && !comes_after_call(event.name)) return Type::unreadable;
  if (event.session.empty()) return Type::other;
  if (event.name == form.session_event) return Type::session_start;
  return event.name == form.prompt_event ? Type::prompt : Type::other;
}

}  // namespace

HookEvent read_event(const HookForm& form, std::string payload) {
  if (payload.starts_with("\xEF\xBB\xBF")) payload.erase(0, 3);
  // Depth is for the arguments' own parser to refuse, which then blocks the call.
  const auto parsed = mcp::Json::parse(mcp::repair_utf8(std::move(payload)), SIZE_MAX);
  if (!parsed) return {};
  const mcp::Object members(*parsed);
  const bool is_plugin = form.answer == HookForm::Answer::exit_status;
  HookEvent event = is_plugin ? plugin_event(form, members) : command_event(form, members);
  event.directory = string_in(members, "cwd");
  event.type = type_of(form, event);
  return event;
}

}  // namespace autogate::clients
