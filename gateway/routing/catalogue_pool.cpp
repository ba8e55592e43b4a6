#include "gateway/routing/catalogue_pool.hpp"

#include <algorithm>

namespace autogate::routing {
namespace {

/// All else follows from the shelf and the listing.
bool same_standing(const CatalogueEntry& fresh, const std::shared_ptr<const CatalogueEntry>& kept) {
  return fresh.withheld == kept->withheld && fresh.doubted == kept->doubted &&
         fresh.offered.tool->annotations_trusted == kept->offered.tool->annotations_trusted;
}

}  // namespace

CataloguePool::Catalogue CataloguePool::share(const Shelf& shelf, Entries listings,
                                              std::vector<CatalogueEntry> entries) {
  std::erase_if(kept_, [](const auto& entry) { return entry.second.settings.expired(); });
  Kept& kept =
      kept_[{shelf.settings.get(), shelf.server.name, shelf.naming.prefixes(), shelf.relays_tasks}];
  if (kept.reported_name != shelf.reported_name ||
      !same_entries(listings, kept.catalogue.listings) ||
      !std::ranges::equal(entries, kept.catalogue.entries, same_standing)) {
    kept = {shelf.settings, shelf.reported_name, {std::move(listings)}};
    for (CatalogueEntry& entry : entries) {
      kept.catalogue.entries.push_back(std::make_shared<const CatalogueEntry>(std::move(entry)));
    }
  }
  return kept.catalogue;
}

}  // namespace autogate::routing
