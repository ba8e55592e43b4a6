#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/effect.hpp"
#include "policy/file_system.hpp"
#include "policy/places.hpp"

namespace autogate::policy::shell {

/// One simple command, wherever in the line it stands: in a list, a loop, a substitution or the
/// script of `sh -c`.
struct Part {
  /// Its words without quotes, leading assignments included, joined by single spaces. This is what
  /// an allow rule must match.
  std::string written;
  /// Further spellings that deny and ask rules match: without the assignments, without each
  /// wrapper in turn, and with the program's directory removed.
  std::vector<std::string> unwrapped;
  bool literal = true;     ///< No word depends on an unknown value, or hides a command.
  bool read_only = false;  ///< Changes nothing, runs nothing, and reveals only its `effects`.
  bool redirects_to_file = false;
  std::vector<Effect> effects;
  /// Absolute paths named to a program that could write anything, such as an interpreter.
  std::vector<std::string> may_write;
  std::optional<Danger> danger;
  /// The words that make it dangerous, such as `reset` and `--hard`. An allow rule lifts the guard
  /// only if it spells them all.
  std::vector<std::string> dangerous_words;
};

struct Analysis {
  /// If not, `parts` holds what could be made out, and serves only to tighten the result.
  bool understood = false;
  /// It was too long, too deep or too costly, so some of it was never looked at.
  bool abandoned = false;
  std::vector<Part> parts;
};

/// `directory` is where the command starts, if known. Takes time linear in the command's length.
[[nodiscard]] Analysis analyse(std::string_view command,
                               const std::optional<std::string>& directory, const Places& places,
                               const FileSystem& files);

}  // namespace autogate::policy::shell
