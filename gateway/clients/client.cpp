#include "gateway/clients/client.hpp"

#include <algorithm>

namespace autogate::clients {
namespace {

using edit::Syntax;

Client claude_code() {
  return {.name = "claude",
          .title = "Claude Code",
          .places = {{.name = ".mcp.json", .servers_key = "mcpServers"},
                     {"CLAUDE_CONFIG_DIR", "~", ".claude.json", Syntax::strict_json, "mcpServers",
                      true},
                     {.variable = "CLAUDE_CONFIG_DIR",
                      .directory = "~/.claude",
                      .name = "settings.json",
                      .takes_hooks = true},
                     {.name = ".claude/settings.local.json", .takes_hooks = true},
                     {.name = ".claude/settings.json"}},
          .hooks = HookForm{.project_variable = "CLAUDE_PROJECT_DIR",
                            .marks_origin_in_transcript = true,
                            .allow_skips_prompt = true,
                            .can_block_on_failure = true},
          .own_provider = "anthropic"};
}

Client codex() {
  return {
      .name = "codex",
      .title = "Codex",
      .places = {{"CODEX_HOME", "~/.codex", "config.toml", Syntax::toml, "mcp_servers"},
                 {"", "", ".codex/config.toml", Syntax::toml, "mcp_servers"},
                 {.variable = "CODEX_HOME",
                  .directory = "~/.codex",
                  .name = "hooks.json",
                  .takes_hooks = true}},
      .entries = {.headers_key = "http_headers",
                  .withholds_environment = true,
                  .reference = "",
                  .no_prompt_key = "default_tools_approval_mode",
                  .no_prompt_value = "approve"},
      .hooks = HookForm{.agent_chooses_cwd = true,
                        .runs_many_sessions = true,
                        .after_install = "Codex skips hooks until you trust them: start `codex` "
                                         "in a terminal and accept autogate's three."},
      .own_provider = "openai"};
}

Place settings_with_hooks(std::string_view variable, std::string_view directory,
                          std::string_view name) {
  return {.variable = variable,
          .directory = directory,
          .name = name,
          .syntax = Syntax::commented_json,
          .servers_key = "mcpServers",
          .takes_hooks = true};
}

Client qwen_code() {
  return {.name = "qwen",
          .title = "Qwen Code",
          .places = {settings_with_hooks("QWEN_HOME", "~/.qwen", "settings.json"),
                     {"", "", ".qwen/settings.json", Syntax::commented_json, "mcpServers"},
                     {"", "", ".mcp.json", Syntax::commented_json, "mcpServers"}},
          .entries = {.http_url_key = "httpUrl",
                      .reference = R"(\$\{[^${}]+\}|\$\w+)",
                      .no_prompt_key = "trust",
                      .no_prompt_value = true},
          .hooks = HookForm{.ran_events = {"PostToolUse", "PostToolUseFailure"},
                            .project_variable = "QWEN_PROJECT_DIR",
                            .prompt_key = "submitted_prompt",
                            .can_ask = true},
          .own_provider = "openai"};
}

Client gemini_cli() {
  return {.name = "gemini",
          .title = "Gemini CLI",
          .places = {settings_with_hooks("GEMINI_CLI_HOME", "~", ".gemini/settings.json"),
                     {"", "", ".gemini/settings.json", Syntax::commented_json, "mcpServers"}},
          .entries = qwen_code().entries,
          .hooks = HookForm{.prompt_event = "BeforeAgent",
                            .tool_event = "BeforeTool",
                            .answer = HookForm::Answer::flat,
                            .timeout_units_per_second = 1000,
                            .project_variable = "GEMINI_PROJECT_DIR",
                            .prompt_ends_at = "--- Content from referenced files ---",
                            .mcp_prefix = "mcp_",
                            .mcp_separator = "_"},
          .own_provider = "gemini"};
}

Client opencode() {
  const auto user = [](std::string_view name) {
    return Place{"XDG_CONFIG_HOME", "~/.config", name, Syntax::lenient_json, "mcp"};
  };
  const auto project = [](std::string_view name) {
    return Place{"", "", name, Syntax::lenient_json, "mcp"};
  };
  return {.name = "opencode",
          .title = "OpenCode",
          .places = {user("opencode/config.json"),
                     user("opencode/opencode.json"),
                     user("opencode/opencode.jsonc"),
                     project("opencode.json"),
                     project("opencode.jsonc"),
                     project(".opencode/opencode.json"),
                     project(".opencode/opencode.jsonc"),
                     {.variable = "XDG_CONFIG_HOME",
                      .directory = "~/.config",
                      .name = "opencode/plugins/autogate.js",
                      .takes_hooks = true,
                      .is_plugin = true}},
          .entries = {.environment_key = "environment",
                      .local_type = "local",
                      .remote_type = "remote",
                      .command_is_array = true,
                      .reference = R"(\{(?:env|file):[^{}]+\})"},
          .hooks = HookForm{.session_event = "",
                            .prompt_event = "chat.message",
                            .tool_event = "tool.execute.before",
                            .answer = HookForm::Answer::exit_status,
                            .mcp_prefix = "",
                            .mcp_separator = "_",
                            .runs_many_sessions = true}};
}

Client cursor() {
  return {.name = "cursor",
          .title = "Cursor",
          .places = {{"", "~", ".cursor/mcp.json", Syntax::lenient_json, "mcpServers"},
                     {"", "", ".cursor/mcp.json", Syntax::lenient_json, "mcpServers"}},
          .entries = {.command_may_be_line = true, .project_variable = "${workspaceFolder}"}};
}

Client vs_code() {
  return {.name = "vscode",
          .title = "VS Code",
          .places = {{"XDG_CONFIG_HOME", "~/.config", "Code/User/mcp.json", Syntax::lenient_json,
                      "servers"},
                     {"", "", ".vscode/mcp.json", Syntax::lenient_json, "servers"}},
          .entries = {.project_variable = "${workspaceFolder}"}};
}

}  // namespace

const std::vector<Client>& all_clients() {
  static const std::vector<Client> clients{claude_code(), codex(),  qwen_code(), gemini_cli(),
                                           opencode(),    cursor(), vs_code()};
  return clients;
}

const Client& client_named(std::string_view name) {
  const auto found = std::ranges::find(all_clients(), name, &Client::name);
  if (found == all_clients().end())
    throw std::invalid_argument("no client is called " + std::string(name));
  return *found;
}

std::vector<std::string> client_names(Needs needs) {
  std::vector<std::string> names;
  for (const Client& client : all_clients()) {
    if (client.hooks || needs == Needs::nothing) names.emplace_back(client.name);
  }
  return names;
}

}  // namespace autogate::clients
