#pragma once

#include <unordered_map>

#include "config/settings.hpp"
#include "gateway/routing/listing.hpp"
#include "gateway/routing/names.hpp"
#include "gateway/routing/ties.hpp"
#include "gateway/store/records.hpp"

namespace autogate::routing {

struct CatalogueEntry {
  OfferedTool offered;
  bool withheld = false;  ///< Pinned, and changed.
  bool doubted = false;   ///< Its pin has cost it something, so look again before each call.
};

/// How a server's listings are to be read.
struct Shelf {
  config::Server server;
  std::string reported_name;
  Naming naming;
  bool relays_tasks = false;
  std::shared_ptr<const config::Settings> settings;  ///< From which `server` and `naming` came.
};

/// The name that a server gives itself in its description.
[[nodiscard]] std::string reported_name(const mcp::Object& description);

[[nodiscard]] bool is_included(const config::Server& server, std::string_view tool);

/// What the policy is to know of each listing. Tools that are malformed, excluded or cannot be
/// relayed are left out. Without `pins`, definitions are taken as they come.
mcp::Task<std::vector<CatalogueEntry>> catalogue(Shelf shelf, Entries listings,
                                                 store::Records* pins);

/// False for a name that is excluded, or that a lenient server could take for another tool's, whose
/// rules would then miss the call.
[[nodiscard]] bool may_be_unlisted(const config::Server& server, const Entries& listings,
                                   std::string_view name);

/// A tool that its server has not listed.
[[nodiscard]] CatalogueEntry unlisted_tool(const Shelf& shelf, const std::string& name);

[[nodiscard]] bool same_entries(const Entries& left, const Entries& right);

/// The listing as the client gets it.
[[nodiscard]] mcp::Json renamed(const mcp::Json& listing, const std::string& name);

}  // namespace autogate::routing
