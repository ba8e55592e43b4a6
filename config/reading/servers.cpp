#include <algorithm>
#include <set>

#include "config/files.hpp"
#include "config/profiles.hpp"
#include "config/reading/schema.hpp"
#include "config/reading/sections.hpp"
#include "config/reading/variables.hpp"
#include "policy/path.hpp"
#include "policy/text.hpp"

namespace autogate::config::reading {
namespace {

const Setting& address_of(const Setting& entry) {
  return entry["httpUrl"] ? entry["httpUrl"] : entry["url"];
}

bool has_target(const Setting& entry) { return entry["command"] || address_of(entry); }

void read_profile(const Setting& profile, Server& server) {
  if (profile.is(jsonc::Node::Type::string)) {
    server.profile_name = profile.text();
    const std::vector<std::string_view> names = shipped_profile_names();
    if (std::ranges::count(names, server.profile_name) == 0) {
      profile.fail("\"" + server.profile_name + "\" is not one of " + policy::join(names, ", ") +
                   suggestion(server.profile_name, names));
    }
    return;
  }
  // Each tool is described by one layer alone: a blend of two descriptions could fit neither.
  boost::json::object tools;
  for (const Setting& tool : profile.children) tools[tool.key()] = tool.node->to_value();
  try {
    server.profile = parse_profile(tools);
  } catch (const BadProfile& error) {
    const Setting& tool = profile[error.tool];
    (tool[error.key] ? tool[error.key] : tool).fail(error.what());
  }
}

/// How the server's tools are to be judged.
Server read_description(const Setting& entry, std::string name, const Context& context) {
  Server server{.name = std::move(name), .cwd = context.start_directory};
  read_profile(entry["profile"], server);
  entry["trustAnnotations"].into(server.trust_annotations);
  if (entry["includeTools"]) server.include_tools = entry["includeTools"].texts();
  server.exclude_tools = entry["excludeTools"].texts();
  entry["pinTools"].into(server.pin_tools);
  entry["shared"].into(server.shared);
  entry["delegate"].into(server.delegate);
  return server;
}

OAuth read_oauth(const Setting& entry) {
  OAuth oauth{.client_id = entry["clientId"].expanded(),
              .client_secret = entry["clientSecret"].expanded(),
              .scopes = entry["scopes"].expanded_list(),
              .client_credentials = entry["clientCredentials"].is_true()};
  const std::string spaced = entry["scopes"].expanded();
  for (const std::string_view scope : policy::split(spaced, ' ')) oauth.scopes.emplace_back(scope);
  return oauth;
}

/// How the server is reached, but for its command or address.
void read_connection(const Setting& entry, const Context& context, Server& server) {
  server.env = entry["env"].environment();
  server.cwd = absolute_path(entry["cwd"].expanded(), context.start_directory);
  server.headers = entry["headers"].headers();
  server.ca_file = entry["caFile"].path();
  server.oauth = read_oauth(entry["oauth"]);
  server.era = entry["era"].text();
  entry["startTimeoutMs"].into(server.start_timeout);

  const std::string type = (entry["type"] ? entry["type"] : entry["transport"]).text();
  if (type == "sse") {
    server.transport = "sse";
  } else if (entry["httpUrl"] || (!type.empty() && type != "stdio")) {
    server.transport = "http";
  }
}

void read_target(const Setting& entry, Server& server) {
  if (entry["command"] && address_of(entry)) address_of(entry).fail("give either this or command");
  server.url = address_of(entry).url();
  server.command = entry["command"].expanded();
  server.args = entry["args"].expanded_list();
  if (entry["command"] && server.command.empty()) entry["command"].fail("is empty");
}

/// The arguments that `server` gives autogate, if that is what it launches, through `env` or a
/// shell's `-c` too.
std::optional<std::vector<std::string>> autogate_arguments(const Server& server) {
  std::vector<std::string> words{server.command};
  words.insert(words.end(), server.args.begin(), server.args.end());
  if (server.command.ends_with("sh") && words.size() > 2 && words[1].ends_with('c')) {
    const auto parts = policy::split(server.args[1], ' ');
    words.assign(parts.begin(), parts.end());
  }
  const auto program = std::ranges::find_if(words, [](const std::string& word) {
    return policy::last_name(word) != "env" && word != "exec" && word.find('=') == word.npos;
  });
  if (program == words.end() || policy::last_name(*program) != "autogate") return std::nullopt;
  return std::vector<std::string>(program + 1, words.end());
}

void refuse_self_launch(const Setting& entry, const Server& server, const Context& context) {
  const std::optional<std::vector<std::string>> arguments = autogate_arguments(server);
  if (!arguments) return;
  const auto home = server.env.find("HOME");
  std::string file =
      home == server.env.end() ? user_settings_file() : home->second + "/.autogate/settings.json";
  bool wraps = false;
  for (auto word = arguments->begin(); word != arguments->end(); ++word) {
    wraps |= *word == "--" || word->starts_with("--url");
    if (*word == "--") break;
    if (word->starts_with("--config=")) file = word->substr(word->find('=') + 1);
    if (*word == "--config" && word + 1 != arguments->end()) file = word[1];
  }
  const std::string ours = chosen_settings_file(context);
  // Whatever file it is given, it reads the managed and workspace layers, and so this entry again.
  const bool meets_itself = !wraps && entry["command"].source->path != ours;
  if (meets_itself || resolved_path(absolute_path(file, server.cwd)) == resolved_path(ours)) {
    entry.fail("would launch autogate on these same settings; give the server's own command");
  }
}

Server read_configured(const Setting& entry, const Context& context) {
  Server server = read_description(entry, entry.key(), context);
  context.if_available([&] {
    read_connection(entry, context, server);
    read_target(entry, server);
  });
  if (!context.overrides.tolerant) refuse_self_launch(entry, server, context);
  return server;
}

void read_wrapped_address(const Wrapped& wrapped, Server& server) {
  try {
    server.url = expand_variables(wrapped.url);
    StringMap headers;
    for (const auto& [name, written] : wrapped.headers) {
      const std::string& value = headers[name] = policy::trim(expand_variables(written));
      if (const auto problem = header_problem(name, value)) {
        throw SettingsError("--header " + policy::printable(name) + ": " + *problem);
      }
    }
    override_headers(server.headers, headers);
  } catch (const UnsetVariable& unset) {
    throw SettingsError(std::string("--url or --header: ") + unset.what());
  }
  if (!is_web_url(server.url)) throw SettingsError("--url must start with http:// or https://");
  if (!wrapped.transport.empty()) server.transport = wrapped.transport;
}

Server read_wrapped(const Wrapped& wrapped, const Setting& entries, const Context& context) {
  const std::string name = wrapped.name.value_or("server");
  if (name.empty()) throw SettingsError("--name is empty");
  const Setting& entry = entries[name];
  Server server = read_description(entry, name, context);
  // An entry with a target of its own keeps its credentials for that target.
  if (!has_target(entry)) context.if_available([&] { read_connection(entry, context, server); });
  if (wrapped.command.empty()) {
    read_wrapped_address(wrapped, server);
  } else {
    server.command = wrapped.command.front();
    server.args.assign(wrapped.command.begin() + 1, wrapped.command.end());
  }
  return server;
}

void check_names(const Setting& entries) {
  std::set<std::string> spellings;
  for (const Setting& entry : entries.children) {
    if (entry.key().empty()) entry.fail("a server needs a name");
    const std::string spelling = policy::rule_spelling(entry.key());
    if (!spellings.insert(spelling).second) {
      entry.fail("rules could not tell this server from another: both are mcp__" + spelling);
    }
    if (entry["args"] && !has_target(entry)) entry.fail(R"(has "args" but no "command")");
  }
}

}  // namespace

void read_servers(const Setting& root, const Context& context, Settings& settings) {
  const Setting& entries = root["mcpServers"];
  const std::optional<Wrapped>& wrapped = context.overrides.wrapped;
  check_names(entries);
  if (wrapped) settings.servers.push_back(read_wrapped(*wrapped, entries, context));
  for (const Setting& entry : entries.children) {
    if (!has_target(entry)) {
      settings.described.push_back(read_description(entry, entry.key(), context));
    } else if (!wrapped) {
      settings.servers.push_back(read_configured(entry, context));
    }
  }
  settings.prefixes_names = settings.servers.size() > 1;
}

}  // namespace autogate::config::reading
