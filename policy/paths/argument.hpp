#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policy/call.hpp"
#include "policy/paths/target.hpp"

// Paths as file tools take them.
namespace autogate::policy::paths {

/// Where `path`, an argument of `tool`, leads.
[[nodiscard]] Target locate_argument(std::string_view path, Effect::Access access,
                                     Effect::Reach reach, const Tool& tool, Disk& disk);

/// All that a move touches: the two paths and, for a directory, each file at both of its places.
[[nodiscard]] std::vector<Target> targets_of_move(const Target& source, const Target& destination,
                                                  Disk& disk);

/// The globs that a search tool may make of `pattern`: some split it at spaces, commas or bars.
/// Empty if there are too many.
[[nodiscard]] std::vector<std::string> globs_in_argument(std::string_view pattern);

/// The files that an `apply_patch` text adds, changes, moves or deletes.
[[nodiscard]] std::vector<std::string_view> paths_in_patch(std::string_view patch);

}  // namespace autogate::policy::paths
