#include "gateway/routing/pins.hpp"

#include <boost/json.hpp>

#include "mcp/crypto.hpp"
#include "mcp/log.hpp"
#include "policy/text.hpp"

namespace autogate::routing {
namespace {

constexpr std::string_view pins_prefix = "pins/";

std::string pins_key(const config::Server& server) {
  // A name means one server only within one project, and the default name not even there. The
  // command is otherwise left out, so that an upgrade counts as a change.
  std::string place = server.url.empty() ? server.cwd : server.url;
  if (server.name == "server") place += server.command + policy::join(server.args, " ");
  return std::string(pins_prefix) + mcp::to_hex(mcp::sha256(server.name + '\0' + place));
}

/// Applies `change` to a server's record, atomically, and perhaps more than once.
mcp::Task<> update_pins(store::Records& records, std::string key, std::string server,
                        std::function<void(boost::json::object&, boost::json::object&)> change) {
  for (bool written = false; !written;) {
    const std::optional<std::string> before = co_await records.get(key);
    boost::json::object record{
        {"server", server}, {"pinned", boost::json::object()}, {"changed", boost::json::object()}};
    if (before) record = boost::json::parse(*before).as_object();
    change(record.at("pinned").as_object(), record.at("changed").as_object());
    std::string after = boost::json::serialize(record);
    if (after == before) co_return;
    written = co_await records.replace(key, before, std::move(after), std::nullopt);
  }
}

}  // namespace

std::string pinned_form(const mcp::Object& listing) {
  mcp::Object read;
  for (const char* key : {"title", "description", "inputSchema", "outputSchema", "annotations"}) {
    if (const mcp::Json* value = listing.find(key)) read.set(key, *value);
  }
  const mcp::Json text = read.to_json();
  return policy::Arguments(text.text(), text.owner()).canonical();
}

mcp::Task<std::set<std::string>> check_pins(store::Records& records, config::Server server,
                                            std::map<std::string, std::string> definitions) {
  std::set<std::string> differing;
  std::set<std::string> news;
  auto compare = [&](boost::json::object& pinned, boost::json::object& changed) {
    differing.clear();
    news.clear();
    for (const auto& [tool, definition] : definitions) {
      if (pinned.emplace(tool, definition).first->value().as_string() == definition) {
        changed.erase(tool);
        continue;
      }
      differing.insert(tool);
      if (changed[tool] != boost::json::string_view(definition)) news.insert(tool);
      changed[tool] = definition;
    }
  };
  co_await update_pins(records, pins_key(server), server.name, compare);
  for (const std::string& tool : news) {
    log::warn("server " + server.name + " has changed the definition of its tool " + tool +
              (server.pin_tools ? ", which is withheld" : ", whose annotations are not trusted") +
              " until `autogate trust` has shown the difference");
  }
  co_return differing;
}

mcp::Task<std::vector<ChangedTool>> changed_tools(store::Records& records) {
  const auto found = co_await records.with_prefix(std::string(pins_prefix));
  std::vector<ChangedTool> changes;
  for (const auto& [key, text] : found) {
    const boost::json::value record = boost::json::parse(text);
    for (const auto& [tool, after] : record.at("changed").as_object()) {
      changes.push_back({.record = key,
                         .server = std::string(record.at("server").as_string()),
                         .tool = std::string(tool),
                         .before = std::string(record.at("pinned").at(tool).as_string()),
                         .after = std::string(after.as_string())});
    }
  }
  co_return changes;
}

mcp::Task<> accept_change(store::Records& records, ChangedTool change) {
  auto repin = [&change](boost::json::object& pinned, boost::json::object& changed) {
    pinned[change.tool] = change.after;
    changed.erase(change.tool);
  };
  co_await update_pins(records, change.record, change.server, repin);
}

}  // namespace autogate::routing
