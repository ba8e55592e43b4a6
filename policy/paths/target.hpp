#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "policy/effect.hpp"
#include "policy/file_system.hpp"
#include "policy/places.hpp"

namespace autogate::policy::paths {

/// An effect on a file, with every path by which that file goes.
struct Target {
  enum class Certainty {
    known,
    base_unknown,  ///< A relative path, and the server does not say to what.
    unknown,
  };

  Effect effect;
  Certainty certainty = Certainty::known;
  /// Normal, with symlinks left in. Unless `known`, a guess from the starting directory.
  std::string written;
  /// Where symlinks may lead it. Empty if it passes through none.
  std::vector<std::string> redirected;

  [[nodiscard]] bool known() const { return certainty == Certainty::known; }
  [[nodiscard]] bool writes() const {
    return effect.access == Effect::Access::write || effect.access == Effect::Access::edit;
  }
  /// Whether it reads or changes what lies below a directory.
  [[nodiscard]] bool takes_tree() const {
    return effect.reach != Effect::Reach::itself && effect.access != Effect::Access::list;
  }
  /// For a reason.
  [[nodiscard]] std::string shown() const;

  [[nodiscard]] bool any_path(const auto& holds) const {
    return holds(written) || std::ranges::any_of(redirected, holds);
  }
  [[nodiscard]] bool each_real_path(const auto& holds) const {
    return redirected.empty() ? holds(written) : std::ranges::all_of(redirected, holds);
  }
};

/// The disk as one decision sees it. What it may ask is bounded, however many paths a call has.
class Disk {
 public:
  Disk(const Places& places, const FileSystem& files) : places_(places), files_(files) {}

  [[nodiscard]] const Places& places() const { return places_; }
  [[nodiscard]] const FileSystem& files() const { return files_; }

  /// `doubt` is the certainty of an effect that is not known.
  [[nodiscard]] Target locate(Effect effect, Target::Certainty doubt = Target::Certainty::unknown);

  [[nodiscard]] bool in_workspace(const std::string& real_path) const;
  [[nodiscard]] bool in_workspace(const Target& target) const;
  [[nodiscard]] bool is_protected(const Target& target) const;

  /// Accounts for directory entries. False once the decision has seen too many.
  [[nodiscard]] bool may_look_at(std::size_t entries);

 private:
  bool follow_symlinks(const std::string& path, Target& target);

  const Places& places_;
  const FileSystem& files_;
  std::size_t paths_resolved_ = 0;
  std::size_t entries_seen_ = 0;
};

}  // namespace autogate::policy::paths
