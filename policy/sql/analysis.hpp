#pragma once

#include <optional>
#include <string_view>

#include "policy/effect.hpp"

namespace autogate::policy::sql {

struct Analysis {
  bool read_only = false;
  std::optional<Danger> danger;
};

/// `dialect` is `postgres`, `sqlite`, `mysql` or anything else, which is treated as unknown.
[[nodiscard]] Analysis analyse(std::string_view statements, std::string_view dialect);

}  // namespace autogate::policy::sql
