#pragma once

#include <functional>
#include <string>

#include "policy/effect.hpp"
#include "policy/paths/target.hpp"

namespace autogate::policy::paths {

/// A search among the files that an effect reaches below a directory.
struct TreeSearch {
  std::function<bool(const std::string& directory)> enters;
  std::function<bool(const std::string& file)> wants;
};

struct TreeFind {
  enum class Outcome { nothing, found, too_large };

  Outcome outcome = Outcome::nothing;
  std::string path;  ///< Of the first file that was wanted.
};

/// Finds nothing if `root` is no directory.
[[nodiscard]] TreeFind search_tree(const std::string& root, const Effect& effect,
                                   const TreeSearch& search, Disk& disk);

}  // namespace autogate::policy::paths
