#pragma once

#include <optional>
#include <string>

#include "policy/conduct.hpp"

// What keeps an act from running at once. Each answer is a clause for people, or empty.
namespace autogate::policy {

/// How it touches autogate's state or keys, or writes its settings or hook programs.
[[nodiscard]] std::optional<std::string> touch_of_own_files(const Act& act, const Places& places);

/// For arguments of which nothing is known: one that is a path into autogate's state.
[[nodiscard]] std::optional<std::string> mention_of_own_state(const boost::json::object& arguments,
                                                              const Places& places);

/// Which protected path it writes, or may write. No allow rule covers that.
[[nodiscard]] std::optional<std::string> protected_write(const Act& act, const paths::Disk& disk);

/// Why its files are not all ordinary files of the workspace.
[[nodiscard]] std::optional<std::string> unusual_target(const Act& act, paths::Disk& disk);

}  // namespace autogate::policy
