#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "policy/call.hpp"
#include "policy/mode.hpp"
#include "policy/policy.hpp"

namespace autogate::config {

using StringMap = std::map<std::string, std::string>;

struct OAuth {
  std::string client_id;
  std::string client_secret;
  std::vector<std::string> scopes;
  bool client_credentials = false;
};

struct Server {
  std::string name;

  std::string command;
  std::vector<std::string> args;
  StringMap env;
  std::string cwd;  ///< Absolute.

  std::string url;
  std::string transport;  ///< `http`, `sse`, or empty to detect it.
  StringMap headers;
  std::string ca_file;
  OAuth oauth;

  std::string era;  ///< `session`, `stateless`, or empty to detect it.
  std::chrono::milliseconds start_timeout{30'000};

  std::string profile_name;                            ///< A shipped profile.
  std::map<std::string, policy::ToolProfile> profile;  ///< Or the user's own, by tool.
  bool trust_annotations = false;
  std::optional<std::vector<std::string>> include_tools;
  std::vector<std::string> exclude_tools;
  bool pin_tools = false;
  bool shared = false;
  bool delegate = false;
};

struct ModelEndpoint {
  enum class Provider { openai, anthropic, gemini };

  Provider provider = Provider::openai;
  std::string base_url;  ///< Empty: the provider's own.
  std::string model;
  std::string api_key;
  std::string ca_file;
  boost::json::object extra_body;  ///< Merged into each request; null removes a field.
};

struct Classifier {
  std::optional<ModelEndpoint> endpoint;  ///< Empty until the user names one.
  std::optional<ModelEndpoint> fallback;
  std::chrono::milliseconds stage1_timeout{10'000};
  std::chrono::milliseconds stage2_timeout{30'000};
  bool stage2_thinking = false;
};

struct Hook {
  std::string matcher;  ///< A regular expression on the tool's rule name; empty matches all.
  std::string command;
  std::chrono::milliseconds timeout{60'000};
};

struct Audit {
  std::string path;
  bool to_stdout = false;
  std::size_t rotate_bytes = std::size_t{64} << 20U;
  std::optional<int> retention_days;
};

struct Approvals {
  std::chrono::seconds wait{50};
  std::chrono::seconds lifetime{900};
  std::string webhook;
  std::string webhook_secret;
};

struct Limits {
  std::size_t message_bytes = std::size_t{64} << 20U;
  std::size_t depth = 256;
  std::size_t pending_calls = 1024;
  std::chrono::seconds idle_session{1800};
  std::optional<int> calls_per_minute;  ///< For each principal.
  std::optional<int> reviews_per_minute;
};

struct Team;

/// Everything in force, after the layers are merged. Shared as an immutable snapshot.
struct Settings {
  std::string state_directory;
  std::vector<Server> servers;
  bool prefixes_names = false;  ///< Several servers are configured, whichever of them are visible.
  std::vector<Server> described;  ///< Entries that only describe a server wrapped under that name.
  policy::Policy policy;
  policy::RuleTexts rule_texts;  ///< What `policy.rules` was made from.
  policy::Mode mode = policy::Mode::automatic;
  bool mode_fixed = false;  ///< By managed or group settings: no conversation may change it.
  std::vector<policy::Mode> forbidden_modes;
  bool saves_rules = true;  ///< Whether "always allow" is offered and honoured.
  /// If not empty, nothing runs, and this says why.
  std::string lockdown;
  std::string task;
  Classifier classifier;
  std::vector<Hook> permission_request_hooks;
  std::vector<Hook> permission_denied_hooks;
  Audit audit;
  Approvals approvals;
  Limits limits;
  std::string redis_url;
  std::string redis_ca_file;
  bool serving = false;              ///< Under `autogate serve`.
  std::string public_url;            ///< Where people reach the console.
  std::shared_ptr<const Team> team;  ///< Never null after a load; see "config/team.hpp".

  std::vector<std::string> files;    ///< The settings files that were read.
  std::vector<std::string> notices;  ///< What the load ignored or suspended, for the user.
};

}  // namespace autogate::config
