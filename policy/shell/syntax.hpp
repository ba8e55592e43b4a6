#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace autogate::policy::shell {

struct Command;

/// A stretch of a word that expands in one way.
struct Piece {
  enum class Kind {
    literal,
    variable,      ///< `$name`, `${name}` or `${name<operation>}`.
    arithmetic,    ///< `$((operation))`.
    substitution,  ///< `$(script)` or backticks.
    process,       ///< `<(script)`.
  };

  Kind kind = Kind::literal;
  bool quoted = false;
  std::string text;  ///< A literal's value. Of any other piece, its source.
  std::string name;
  std::string operation;
  std::vector<Command> scripts;  ///< All that expanding it runs.
};

using Word = std::vector<Piece>;

struct Assignment {
  std::string name;
  Word value;
};

struct Redirection {
  enum class Kind { input, output, duplicate, here };

  Kind kind = Kind::input;
  bool of_errors = false;  ///< Concerns descriptor 2 alone.
  /// For `here`, the text. Shared, because a heredoc's body comes after its command has ended.
  std::shared_ptr<Word> target;
};

struct Command {
  enum class Kind {
    simple,
    sequence,  ///< Its children in turn, each as its `link` says.
    pipeline,
    subshell,  ///< Also what runs in the background.
    negation,
    conditional,  ///< Pairs of a condition and a branch, then perhaps an `else`.
    for_each,     ///< `assignments` holds the variable, `words` the values.
    repetition,   ///< `while` or `until`: a condition and a body.
    function,     ///< `words` holds the name.
  };
  enum class Link { always, on_success, on_failure };

  Kind kind = Kind::simple;
  Link link = Link::always;
  std::vector<Assignment> assignments;
  std::vector<Word> words;
  std::vector<Redirection> redirections;
  std::vector<Command> children;
};

struct Script {
  Command root;
  bool understood = true;  ///< All of it is in the subset that we parse exactly as bash does.
  bool abandoned = false;  ///< It nests too deeply, and the rest was not read.
};

/// Never fails: beyond the subset, it keeps whatever commands it can make out.
[[nodiscard]] Script parse(std::string_view source);

/// The word without its quotes, and with nothing expanded.
[[nodiscard]] std::string spelling(const Word& word);

}  // namespace autogate::policy::shell
