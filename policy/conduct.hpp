#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/call.hpp"
#include "policy/paths/target.hpp"
#include "policy/shell/analysis.hpp"

namespace autogate::policy {

/// One simple command of a shell call, or the whole of any other call.
struct Act {
  shell::Part part;  ///< Its effects have moved to the members below.
  std::vector<paths::Target> targets;
  std::vector<Effect> fetches;
};

/// What a call would do, in the same terms whatever its tool.
struct Conduct {
  std::vector<Act> acts;
  std::vector<std::string> texts;  ///< Its command lines or statements.
  /// If not, `acts` holds what could be made out, and serves only to tighten the result.
  bool understood = true;
  /// Too long or too deep to look at all of it.
  bool abandoned = false;
  /// Why it is not fast, whatever its acts: a clause for people.
  std::optional<std::string> oddity;
  /// An argument that the profile does not know may name a further file or host.
  bool has_stray_place = false;
  /// Such an argument, as `env` does, changes what the command's text means.
  bool is_command_altered = false;
};

[[nodiscard]] Conduct conduct_of(const Call& call, paths::Disk& disk);

}  // namespace autogate::policy
