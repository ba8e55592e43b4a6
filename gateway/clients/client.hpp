#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/clients/edit/document.hpp"

// All that differs between the clients, but for their own tools, which are in data/tools.json.
namespace autogate::clients {

/// Where a config file lies: below `$variable`, or else `directory`, or with neither the project.
struct Place {
  std::string_view variable;
  std::string_view directory;
  std::string_view name;
  edit::Syntax syntax = edit::Syntax::strict_json;
  std::string_view servers_key;  ///< Empty if it holds no servers.
  bool has_projects = false;     ///< Under `projects.<path>` it overrides each project's servers.
  bool takes_hooks = false;      ///< The first such file that may be changed gets them.
  bool is_plugin = false;        ///< A program of ours, and no config.
};

/// How a client writes one server.
struct EntryForm {
  std::string_view environment_key = "env";
  std::string_view headers_key = "headers";
  std::string_view local_type = "stdio";
  std::string_view remote_type;  ///< Empty if `type` names the transport.
  std::string_view http_url_key = "url";
  bool command_is_array = false;
  bool command_may_be_line = false;
  bool withholds_environment = false;  ///< A server gets only what `env_vars` names.
  /// A regular expression for the variables that the client expands; empty if there are none.
  std::string_view reference = R"(\$\{[^${}]+\})";
  std::string_view project_variable;  ///< Expands to the project's directory.
  std::string_view no_prompt_key;     ///< Turns off the client's own prompt for this entry.
  json::value no_prompt_value;
};

struct HookForm {
  enum class Answer { nested, flat, exit_status };

  std::string_view session_event = "SessionStart";
  std::string_view prompt_event = "UserPromptSubmit";
  std::string_view tool_event = "PreToolUse";
  /// Show that a call which the client's own prompt asked about has run.
  std::vector<std::string_view> ran_events;
  Answer answer = Answer::nested;
  int timeout_units_per_second = 1;
  std::string_view project_variable;  ///< Names the project, wherever the agent has gone since.
  bool agent_chooses_cwd = false;  ///< A call's `cwd` is its own, and the hook runs in the project.
  std::string_view prompt_key = "prompt";
  std::string_view prompt_ends_at;  ///< What follows this in a prompt is the text of files.
  std::string_view mcp_prefix = "mcp__";
  std::string_view mcp_separator = "__";
  bool runs_many_sessions = false;  ///< In one process, side by side.
  bool marks_origin_in_transcript = false;
  bool allow_skips_prompt = false;
  bool can_ask = false;
  bool can_block_on_failure = false;
  std::string_view after_install;  ///< What the user must still do.
};

struct Client {
  std::string_view name;
  std::string_view title;
  std::vector<Place> places;
  EntryForm entries;
  std::optional<HookForm> hooks;
  std::string_view own_provider;  ///< The model service that its conversations already go to.
};

[[nodiscard]] const std::vector<Client>& all_clients();

/// Throws std::invalid_argument.
[[nodiscard]] const Client& client_named(std::string_view name);

enum class Needs { nothing, hooks };
[[nodiscard]] std::vector<std::string> client_names(Needs needs);

}  // namespace autogate::clients
