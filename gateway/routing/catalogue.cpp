#include "gateway/routing/catalogue.hpp"

#include "config/profiles.hpp"
#include "gateway/routing/pins.hpp"
#include "mcp/crypto.hpp"
#include "mcp/log.hpp"
#include "policy/text.hpp"

namespace autogate::routing {
namespace {

/// Some clients drop every tool of an entry when one of them is malformed.
std::optional<std::string> flaw_in(const mcp::Object& listing, bool strictly) {
  if (listing.string_at("name").value_or("").empty()) return "it has no name";
  if (!strictly) return std::nullopt;

  const mcp::Object schema = listing.object_at("inputSchema");
  if (schema.string_at("type") != "object") return "its inputSchema is not of type object";
  const mcp::Json* properties = schema.find("properties");
  if (properties != nullptr && !properties->is_object()) return "its properties are no object";
  const mcp::Json* required = schema.find("required");
  if (required != nullptr && !required->is_array()) return "its required is no list";
  const mcp::Json* description = listing.find("description");
  if (description != nullptr && !description->as_string()) return "its description is no string";
  const mcp::Json* annotations = listing.find("annotations");
  if (annotations != nullptr && !annotations->is_object()) return "its annotations are no object";
  return std::nullopt;
}

CatalogueEntry entry_for(const Shelf& shelf, const mcp::Json& listing, std::string_view name,
                         std::string_view form) {
  policy::Tool tool =
      config::describe_tool(shelf.server, shelf.reported_name, listing.to_value().as_object());
  return {.offered = {.listed_name = shelf.naming.listed(name),
                      .listing = listing,
                      .definition = mcp::to_hex(mcp::sha256(form)),
                      .tool = std::make_shared<const policy::Tool>(std::move(tool))}};
}

void doubt(CatalogueEntry& entry, const config::Server& server) {
  policy::Tool tool = *entry.offered.tool;
  tool.annotations_trusted = false;
  entry.offered.tool = std::make_shared<const policy::Tool>(std::move(tool));
  entry.doubted = server.pin_tools || server.trust_annotations;
  entry.withheld = server.pin_tools;
}

/// Without what a lenient server might ignore.
std::string bare_tool_name(std::string_view name) {
  std::string bare = policy::lower(name);
  std::erase_if(bare, [](char letter) {
    return (letter < 'a' || letter > 'z') && (letter < '0' || letter > '9');
  });
  return bare;
}

}  // namespace

std::string reported_name(const mcp::Object& description) {
  return description.object_at("serverInfo").string_at("name").value_or("");
}

bool is_included(const config::Server& server, std::string_view tool) {
  // Gemini CLI and Qwen Code let an entry carry its arguments: `name(…)`.
  const auto names_it = [tool](std::string_view entry) {
    return entry.substr(0, entry.find('(')) == tool;
  };
  return std::ranges::none_of(server.exclude_tools, names_it) &&
         (!server.include_tools || std::ranges::any_of(*server.include_tools, names_it));
}

mcp::Task<std::vector<CatalogueEntry>> catalogue(Shelf shelf, Entries listings,
                                                 store::Records* pins) {
  std::vector<CatalogueEntry> entries;
  std::map<std::string, std::string> definitions;
  for (const mcp::Json& json : listings) {
    const mcp::Object listing(json);
    const std::string name = listing.string_at("name").value_or("");
    const bool needs_task = listing.object_at("execution").string_at("taskSupport") == "required";
    if (!is_included(shelf.server, name) || (needs_task && !shelf.relays_tasks)) continue;

    std::optional<std::string> flaw = flaw_in(listing, shelf.naming.prefixes());
    if (definitions.contains(name)) flaw = "it is listed twice";
    try {
      if (!flaw) {
        const std::string& form = definitions.emplace(name, pinned_form(listing)).first->second;
        entries.push_back(entry_for(shelf, json, name, form));
      }
    } catch (const policy::BadArguments& error) {
      flaw = error.what();
    }
    if (flaw) {
      log::warn("server " + shelf.server.name + ": left out the tool \"" +
                policy::shorten(name, 200) + "\": " + *flaw);
    }
  }
  if (pins == nullptr || entries.empty()) co_return entries;

  std::optional<std::set<std::string>> changed;
  try {
    changed = co_await check_pins(*pins, shelf.server, std::move(definitions));
  } catch (const store::Unavailable& error) {
    log::warn("server " + shelf.server.name + ": its tools' pins cannot be read: " + error.what());
  }
  for (CatalogueEntry& entry : entries) {
    if (!changed || changed->contains(entry.offered.tool->name)) doubt(entry, shelf.server);
  }
  co_return entries;
}

bool may_be_unlisted(const config::Server& server, const Entries& listings, std::string_view name) {
  const std::string bare = bare_tool_name(name);
  const auto resembles = [&bare](std::string_view other) {
    return bare_tool_name(other.substr(0, other.find('('))) == bare;
  };
  const auto is_listed_alike = [&resembles](const mcp::Json& listing) {
    return resembles(mcp::Object(listing).string_at("name").value_or(""));
  };
  const auto is_profiled_alike = [&](const auto& entry) {
    return entry.first != name && resembles(entry.first);
  };
  // A name with a server's prefix was meant for another endpoint.
  const bool is_plain =
      name.find("__") == std::string_view::npos && !bare.empty() &&
      std::ranges::all_of(name, [](char letter) { return letter > ' ' && letter <= '~'; });
  return is_plain && is_included(server, name) && std::ranges::none_of(listings, is_listed_alike) &&
         std::ranges::none_of(server.exclude_tools, resembles) &&
         std::ranges::none_of(server.profile, is_profiled_alike);
}

CatalogueEntry unlisted_tool(const Shelf& shelf, const std::string& name) {
  const boost::json::object listing{{"name", name}};
  CatalogueEntry entry = entry_for(shelf, mcp::Json::of(listing), name, "");
  // A profile that has attached by itself has no schema here to be checked against.
  policy::Tool tool = *entry.offered.tool;
  tool.drifted = tool.profile.kind != policy::Kind::opaque && shelf.server.profile.empty() &&
                 shelf.server.profile_name.empty();
  entry.offered.tool = std::make_shared<const policy::Tool>(std::move(tool));
  return entry;
}

bool same_entries(const Entries& left, const Entries& right) {
  return std::ranges::equal(left, right, {}, &mcp::Json::text, &mcp::Json::text);
}

mcp::Json renamed(const mcp::Json& listing, const std::string& name) {
  mcp::Object entry(listing);
  if (entry.string_at("name") == name) return listing;
  entry.set("name", mcp::Json::string(name));
  return entry.to_json();
}

}  // namespace autogate::routing
