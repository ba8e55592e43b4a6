#pragma once

#include <memory>

#include "config/load.hpp"
#include "gateway/routing/ties.hpp"
#include "gateway/store/store.hpp"

namespace autogate::clients {

/// For a gateway on stdio, on one executor. `options` are those of its command line, so that a hook
/// that judges a call in its stead does so by the same settings.
[[nodiscard]] std::shared_ptr<routing::Ties> make_ties(std::shared_ptr<store::Store> store,
                                                       config::Overrides options = {});

}  // namespace autogate::clients
