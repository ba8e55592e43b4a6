#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policy/paths/glob.hpp"
#include "policy/shell/walker.hpp"

/// In a pattern, a backslash takes away the meaning of the next character.
namespace autogate::policy::shell {

/// `path` from each place where the shell may be. Empty if it is relative to an unknown one.
[[nodiscard]] std::vector<std::string> absolute_paths(const State& state, std::string_view path);

[[nodiscard]] bool is_glob(std::string_view pattern);
using paths::unescaped;

/// What any shell may match now, spelt as the program would get it, and sorted.
[[nodiscard]] std::vector<std::string> glob_matches(Walker& walker, const State& state,
                                                    std::string_view pattern);

/// What handing the paths in a tree to a program may mean, apart from those paths themselves.
struct Survey {
  bool names_are_plain = true;     ///< None can be mistaken for an option or for other paths.
  std::vector<std::string> links;  ///< The program would follow these.
};

[[nodiscard]] Survey survey_tree(Walker& walker, std::vector<std::string> roots, const Found& found,
                                 bool splits);

}  // namespace autogate::policy::shell
