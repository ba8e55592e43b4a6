#pragma once

#include "gateway/clients/install/hook_entries.hpp"
#include "gateway/clients/install/plan.hpp"

// What the clients' configs hold, for this user and this project.
namespace autogate::clients {

/// An entry that runs autogate.
struct GatedEntry {
  std::string name;
  std::string file;
  json::value entry;
};

struct ClientInventory {
  const Client* client = nullptr;
  std::vector<GatedEntry> gated;  ///< Those that are safe to start.
  InstalledHooks hooks;
  std::vector<Finding> faults;     ///< What cannot work as it is.
  std::vector<Finding> unguarded;  ///< What works, and is not judged.
};

/// Of each client that has a config here.
[[nodiscard]] std::vector<ClientInventory> take_inventory(const std::string& directory);

}  // namespace autogate::clients
