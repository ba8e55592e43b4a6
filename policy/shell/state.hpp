#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "policy/effect.hpp"

namespace autogate::policy::shell {

/// Which of the files below a path a program takes. The members are those of `Effect`.
struct Scope {
  Effect::Reach reach = Effect::Reach::itself;
  std::vector<std::string> names;
  std::vector<std::string> skipped_directories;
};

/// The paths that a program such as `find` prints.
struct Found {
  std::vector<std::string> roots;        ///< As written.
  std::vector<std::string> directories;  ///< Where the program ran.
  Effect::Reach reach = Effect::Reach::whole_tree;
  std::vector<std::string> names;  ///< Globs, one of which each name matches. Empty: any name.
  bool everything = false;         ///< No test singles files out.
  bool may_be_links = true;
  char separator = '\n';
};

/// One argument, as a program would receive it.
struct Field {
  /// From the most certain to the least.
  enum class Value {
    known,
    inert,   ///< A number, a hash or a range of commits: never an option, but perhaps nothing.
    found,   ///< Any of the paths in `found`.
    text,    ///< Anything, but derived only from what effects already name.
    secret,  ///< May come from the environment.
  };

  std::string text;  ///< Unless it is known, with the unknown stretches as written.
  Value value = Value::known;
  bool splits = false;   ///< What is unknown may become several arguments, or none.
  bool matched = false;  ///< A glob or braces produced it, so its position is uncertain.
  std::string glob;      ///< The pattern, on the first field that a glob gives.
  std::string written;   ///< The word that it came from, where that was expanded.
  std::shared_ptr<const Found> found;

  [[nodiscard]] bool known() const { return value == Value::known; }
};

using Fields = std::span<const Field>;

[[nodiscard]] std::string joined(Fields fields);

/// What is known of the bytes in a pipe.
struct Stream {
  std::optional<std::string> text;
  bool exact = false;  ///< If not, `text` is near enough for the guard only.
  bool inert = false;
  std::shared_ptr<const Found> found;
  bool piped = false;
};

/// What a shell may have come to at some point of a script. Cheap to copy.
class State {
 public:
  /// Where it may be, first the place where it is if every `cd` worked. Empty: anywhere.
  [[nodiscard]] const std::vector<std::string>& directories() const;
  void move_to(std::vector<std::string> directories);

  /// Null unless the script itself has set it.
  [[nodiscard]] const Field* variable(std::string_view name) const;
  /// False if there are too many variables to keep track of.
  [[nodiscard]] bool assign(const std::string& name, Field value);
  void forget_variables() { variables_.reset(); }

  /// The same, on a path that is never taken, such as the one after `exit`.
  [[nodiscard]] State unreachable() const;
  /// Covers both this and `other`.
  [[nodiscard]] State merged(const State& other) const;
  /// Whether `later` differs at most by variables that are new.
  [[nodiscard]] bool holds_in(const State& later) const;

 private:
  using Variables = std::map<std::string, std::shared_ptr<const Field>, std::less<>>;

  [[nodiscard]] std::shared_ptr<const Variables> merged_variables(const State& other) const;

  std::shared_ptr<const std::vector<std::string>> directories_;
  std::shared_ptr<const Variables> variables_;
  bool reachable_ = true;
};

/// Whether printing the environment's variable of this name gives nothing away.
[[nodiscard]] bool is_public_variable(std::string_view name);
/// Whether this may be put in a program's environment without changing what it reads or runs.
[[nodiscard]] bool is_harmless_export(std::string_view name, const Field& value);
/// Whether neither the shell nor any program that we know gives this name a meaning.
[[nodiscard]] bool is_private_variable(std::string_view name);

}  // namespace autogate::policy::shell
