#pragma once

#include <map>
#include <tuple>

#include "gateway/routing/catalogue.hpp"

namespace autogate::routing {

/// Lets the sessions on one executor share a catalogue that they have all been sent, since it is
/// far larger than the rest of a session.
class CataloguePool {
 public:
  struct Catalogue {
    Entries listings;
    std::vector<std::shared_ptr<const CatalogueEntry>> entries;
  };

  /// `entries` were read from `listings`. Gives the last catalogue of that shelf if it is the same.
  [[nodiscard]] Catalogue share(const Shelf& shelf, Entries listings,
                                std::vector<CatalogueEntry> entries);

 private:
  struct Kept {
    std::weak_ptr<const config::Settings> settings;
    std::string reported_name;
    Catalogue catalogue;
  };

  /// By settings, server, and whether names are prefixed and tasks relayed.
  std::map<std::tuple<const config::Settings*, std::string, bool, bool>, Kept> kept_;
};

}  // namespace autogate::routing
