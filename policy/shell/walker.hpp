#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "policy/shell/analysis.hpp"
#include "policy/shell/state.hpp"
#include "policy/shell/syntax.hpp"

namespace autogate::policy::shell {

/// What a command leaves behind, by its exit status.
struct Outcome {
  State success;
  State failure;
  Stream output;

  [[nodiscard]] State either() const { return success.merged(failure); }
};

/// Follows a script as the shell would, down every branch, and collects its parts.
class Walker {
 public:
  Walker(const Places& places, const FileSystem& files) : places(places), files(files) {}

  Outcome walk(std::string_view source, const State& state, const Stream& input);
  Outcome walk(const Command& command, const State& state, const Stream& input);

  /// Charges for work, in bytes. One budget bounds all that loops, expansions and nested scripts
  /// multiply. False once it is used up.
  bool spend(std::size_t cost);
  void abandon();
  /// Notes that a `break` or `continue` may end the present round of a loop in this state.
  void leave_round(const State& state);
  void require(bool condition) { analysis.understood &= condition; }

  const Places& places;
  const FileSystem& files;
  Analysis analysis{.understood = true};

 private:
  Outcome simple(const Command& command, const State& state, const Stream& input);
  Outcome redirected(const Command& command, const State& state, const Stream& input);
  Outcome compound(const Command& command, const State& state, const Stream& input);
  Outcome sequence(const Command& command, const State& state, const Stream& input);
  Outcome pipeline(const Command& command, const State& state, const Stream& input);
  Outcome conditional(const Command& command, State state, const Stream& input);
  Outcome for_each(const Command& command, State state, const Stream& input);
  Outcome repetition(const Command& command, const State& state, const Stream& input);
  Outcome function(const Command& command, const State& state);
  /// How a round of a loop may end. What ends it early is added to `left_early` too.
  State round(const Command& body, const State& entry, const Stream& input,
              std::optional<State>& left_early);

  std::optional<State> left_round_;
  std::size_t spent_ = 0;
  int depth_ = 0;
};

}  // namespace autogate::policy::shell
