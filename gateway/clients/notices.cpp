#include "gateway/clients/notices.hpp"

#include <cstdint>
#include <type_traits>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "gateway/clients/tree.hpp"
#include "policy/review/redaction.hpp"

namespace autogate::clients {
namespace {

/// Writes or reads each field that it is shown, so that the two directions cannot drift apart.
struct FieldWriter {
  json::array values;

  void operator()(const std::string& text) { values.emplace_back(text); }
  void operator()(const std::vector<std::string>& words) { values.emplace_back(array_of(words)); }
  template <typename T>
  void operator()(const std::optional<T>& field) {
    field ? (*this)(*field) : void(values.emplace_back(nullptr));
  }
  template <typename T>
    requires std::is_scalar_v<T>
  void operator()(T scalar) {
    values.emplace_back(static_cast<std::int64_t>(scalar));
  }
};

struct FieldReader {
  const json::array& values;
  std::size_t next = 0;

  void operator()(std::string& text) { text = values.at(next++).as_string(); }
  void operator()(std::vector<std::string>& words) { words = words_of(values.at(next++)); }
  template <typename T>
  void operator()(std::optional<T>& field) {
    values.at(next).is_null() ? void(++next) : (*this)(field.emplace());
  }
  template <typename T>
    requires std::is_scalar_v<T>
  void operator()(T& scalar) {
    scalar = static_cast<T>(values.at(next++).as_int64());
  }
};

template <typename Codec, typename... Fields>
void code(Codec& codec, Fields&... fields) {
  (codec(fields), ...);
}

/// The bindings fail to compile when a field is added: a hook must not judge a tool without it.
void code_tool(auto& codec, auto& tool) {
  auto& [server, name, profile, hints, trusted, drifted, shares_files, base] = tool;
  auto& [read_only, destructive, idempotent, open_world] = hints;
  auto& [kind, paths, command, cwd, statement, dialect, url, prompt, known_arguments, operation,
         reach, default_path, pattern, revisions, patch, alias, subject] = profile;
  code(codec, server, name, trusted, drifted, shares_files, base, read_only, destructive,
       idempotent, open_world, kind, paths, command, cwd, statement, dialect, url, prompt,
       known_arguments, operation, reach, default_path, pattern, revisions, patch, alias, subject);
}

void code_options(auto& codec, auto& options) {
  code(codec, options.config_file, options.workspaces, options.mode, options.task,
       options.start_directory);
}

void code_call(auto& codec, auto& call) {
  code(codec, call.conversation, call.fingerprint, call.approval, call.cleared_as, call.projection);
}

}  // namespace

std::string write_expected_call(const ExpectedCall& call) {
  FieldWriter writer;
  code_call(writer, call);
  return json::serialize(writer.values);
}

ExpectedCall read_expected_call(const std::string& record) {
  const json::value values = json::parse(record);
  FieldReader reader{values.as_array()};
  ExpectedCall call;
  code_call(reader, call);
  return call;
}

std::string write_gated_server(const GatedServer& server) {
  config::Overrides options = server.options;
  options.task = policy::redact(options.task);
  FieldWriter writer;
  code(writer, server.gateway.pid, server.gateway.started, server.name);
  code_options(writer, options);
  for (const routing::OfferedTool& offered : server.tools) {
    code(writer, offered.listed_name, offered.definition);
    code_tool(writer, *offered.tool);
  }
  return json::serialize(writer.values);
}

std::optional<GatedServer> read_gated_server(const std::string& record) {
  const json::value values = json::parse(record);
  FieldReader reader{values.as_array()};
  GatedServer server;
  mcp::platform::ProcessInfo& gateway = server.gateway;
  code(reader, gateway.pid, gateway.started, server.name);
  if (!mcp::platform::is_running(gateway.pid, gateway.started)) return std::nullopt;
  code_options(reader, server.options);
  while (reader.next < reader.values.size()) {
    routing::OfferedTool& offered = server.tools.emplace_back();
    auto tool = std::make_shared<policy::Tool>();
    code(reader, offered.listed_name, offered.definition);
    code_tool(reader, *tool);
    offered.tool = std::move(tool);
  }
  return server;
}

}  // namespace autogate::clients
