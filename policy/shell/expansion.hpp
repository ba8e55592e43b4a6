#pragma once

#include <vector>

#include "policy/shell/step.hpp"

namespace autogate::policy::shell {

/// Adds the arguments that `word` becomes. Substitutions become parts of their own.
void expand(Step& step, const Word& word, std::vector<Field>& into);

/// The value of an assignment or a heredoc, where nothing is split or matched.
[[nodiscard]] Field expand_whole(Step& step, const Word& word);

}  // namespace autogate::policy::shell
