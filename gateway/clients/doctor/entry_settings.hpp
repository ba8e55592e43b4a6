#pragma once

#include "config/settings.hpp"
#include "gateway/clients/client.hpp"

namespace autogate::clients {

/// The settings of the gateway that a client would start for `entry`, which runs autogate. Throws
/// std::runtime_error, also for a variable that only the client can fill in.
[[nodiscard]] std::shared_ptr<const config::Settings> settings_of_entry(const EntryForm& form,
                                                                        json::value entry,
                                                                        const std::string& project);

}  // namespace autogate::clients
