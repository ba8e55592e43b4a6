#include "gateway/routing/tools.hpp"

#include "gateway/routing/clearance.hpp"
#include "mcp/mirror.hpp"
#include "policy/text.hpp"

namespace autogate::routing {
namespace {

struct FoundTool {
  Backend* backend = nullptr;
  Backend::ToolEntry entry;
};

mcp::Reply refusal_result(const std::string& message) {
  const boost::json::object text{{"type", "text"}, {"text", message}};
  return mcp::Success{mcp::Json::of({{"content", boost::json::array{text}}, {"isError", true}})};
}

FoundTool find_known_tool(const Passage& passage, const std::string& name) {
  for (const std::shared_ptr<Backend>& backend : *passage.backends) {
    if (!backend->shelf().naming.may_own(name)) continue;
    if (Backend::ToolEntry entry = backend->known_tool(name)) return {backend.get(), entry};
  }
  return {};
}

mcp::Task<std::variant<FoundTool, mcp::Error>> look_tool_up(const Passage& passage,
                                                            std::string name) {
  mcp::Error error = bad_params("Unknown tool: " + policy::shorten(name, 200));
  for (const std::shared_ptr<Backend>& backend : *passage.backends) {
    if (!backend->shelf().naming.may_own(name)) continue;
    auto found = co_await backend->find_tool(name, passage.stop);
    if (auto* failure = std::get_if<mcp::Error>(&found)) {
      error = std::move(*failure);
    } else if (const auto& entry = std::get<Backend::ToolEntry>(found)) {
      co_return FoundTool{backend.get(), entry};
    }
  }
  co_return error;
}

std::variant<policy::Arguments, mcp::Error> read_arguments(const mcp::Request& request,
                                                           const OfferedTool& tool) {
  const mcp::Json* given = request.params.find("arguments");
  const mcp::Json arguments = given == nullptr ? mcp::Json() : *given;
  if (request.mirrors_parameters) {
    const mcp::Object listing(tool.listing);
    const mcp::Json* schema = listing.find("inputSchema");
    if (const auto mirrored = mcp::mirrored_parameters(schema == nullptr ? mcp::Json() : *schema)) {
      auto error = mcp::check_parameter_headers(request.passed_headers, *mirrored, arguments);
      if (error) return std::move(*error);
    }
  }
  try {
    if (arguments.is_null()) return policy::Arguments();
    return policy::Arguments(arguments.text(), arguments.owner());
  } catch (const policy::BadArguments& error) {
    return bad_params(error.what());
  }
}

void address_to_server(mcp::Request& request, const FoundTool& found, Continuation& cleared) {
  const Shelf& shelf = found.backend->shelf();
  if (shelf.naming.prefixes()) {
    request.params.set("name", mcp::Json::string(found.entry->offered.tool->name));
  }
  if (!shelf.relays_tasks) request.params.take("task");
  if (cleared.rewritten) request.params.set("arguments", *mcp::Json::parse(*cleared.rewritten));
  request.state = std::move(cleared.server_state);
}

}  // namespace

mcp::Task<mcp::Reply> call_tool(Passage passage) {
  mcp::Request& request = passage.request;
  const std::optional<std::string> name = request.params.string_at("name");
  if (!name) co_return bad_params("tools/call needs params.name, a string");

  FoundTool found = find_known_tool(passage, *name);
  if (!found.entry) {
    auto looked_up = co_await look_tool_up(passage, *name);
    if (auto* error = std::get_if<mcp::Error>(&looked_up)) co_return std::move(*error);
    found = std::get<FoundTool>(std::move(looked_up));
  }
  const OfferedTool& tool = found.entry->offered;
  if (found.entry->withheld) {
    co_return refusal_result(
        "Not run: this tool's definition has changed, and its server's tools are pinned. It is "
        "withheld until the user has seen the difference with `autogate trust`.");
  }

  auto arguments = read_arguments(request, tool);
  if (auto* error = std::get_if<mcp::Error>(&arguments)) co_return std::move(*error);
  gate::Request ticket{.settings = passage.settings,
                       .call = {tool.tool, std::get<policy::Arguments>(std::move(arguments))},
                       .definition = tool.definition,
                       .delegated = found.backend->shelf().server.delegate};
  Clearance clearance = co_await clear(passage.scope, std::move(ticket), request, passage.stop);
  if (const auto* refusal = std::get_if<Refusal>(&clearance)) {
    co_return refusal_result(refusal->message);
  }
  if (auto* question = std::get_if<mcp::InputRequired>(&clearance)) co_return std::move(*question);

  auto& cleared = std::get<Continuation>(clearance);
  address_to_server(request, found, cleared);
  const mcp::Deadline sent = mcp::Clock::now();
  mcp::Reply reply = co_await passage.forward_to(*found.backend);
  record_outcome(*passage.scope, *cleared.call, reply, sent, passage.stop);
  cleared.wrap(reply);
  co_return reply;
}

Entries visible_tools(const std::vector<Backend::ToolEntry>& tools,
                      const config::Settings& settings) {
  Entries visible;
  for (const Backend::ToolEntry& entry : tools) {
    const OfferedTool& tool = entry->offered;
    if (entry->withheld || policy::denied_outright(settings.policy, *tool.tool)) continue;
    visible.push_back(renamed(tool.listing, tool.listed_name));
  }
  return visible;
}

mcp::Task<mcp::Reply> list_lone_tools(Passage passage) {
  Backend& backend = *passage.lone_backend();
  if (auto error = co_await outcome_of(backend.inquire_description(), passage.stop)) {
    co_return std::move(*error);
  }
  const bool first_page = passage.request.params.find("cursor") == nullptr;
  mcp::Reply reply = co_await passage.forward_to(backend);
  auto* success = std::get_if<mcp::Success>(&reply);
  if (success == nullptr) co_return reply;

  mcp::Object result(success->result);
  const Entries page = entries_in(result, List::tools);
  const bool whole_list = first_page && result.find("nextCursor") == nullptr;
  const auto learnt = co_await backend.learn_tools(page, whole_list);
  if (const Entries visible = visible_tools(learnt, *passage.settings);
      visible.size() != page.size()) {
    result.set("tools", mcp::Json::array(visible));
    success->result = result.to_json();
  }
  co_return reply;
}

}  // namespace autogate::routing
