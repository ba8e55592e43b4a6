#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "policy/effect.hpp"

namespace autogate::policy::shell {

class Step;
struct Invocation;

/// What an operand, an option's value or a flag means. The table spells these by name.
enum class Role {
  text,
  pattern,       ///< A regex or a script. An option that gives it takes the operand's place.
  pattern_file,  ///< The same, read from a file.
  pair,          ///< Two words of text.
  named_file,    ///< A word of text, then a file to read.
  list,          ///< A path of which only names and sizes show. As a flag: so it is with all.
  read,
  write,
  edit,
  alter,  ///< A path whose owner or mode changes.
  remove,
  move,
  destination,
  fetch,
  upload,     ///< Text, or `@file`.
  directory,  ///< Where the program works.
  include,    ///< A glob for the files to take from a tree.
  exclude,
  skip,     ///< A glob for the directories to leave out.
  command,  ///< This word and the rest are another program with its arguments.
  remote,   ///< The same, on another machine.
  line,     ///< A command line.
  remote_line,
  sql,
  opaque,  ///< Changes what the program does in ways that we do not follow.
  judged,  ///< Left to the entry's `judge`.

  // Of flags alone.
  hidden,    ///< Takes hidden files too, but not ignored ones.
  tree,      ///< Goes down into directories, and takes all.
  links,     ///< The same, through symlinks too.
  patch,     ///< Makes git show contents.
  in_place,  ///< The files that it reads are changed.
  needed,    ///< It is read-only only with one of these.
  danger,    ///< It has its `consequence` only with one of these.
  dry,       ///< It only says what it would do.
};

constexpr std::size_t role_count = static_cast<std::size_t>(Role::dry) + 1;

/// One entry of the table. Anything that an entry does not list makes a command not read-only.
struct Program {
  enum class Style {
    gnu,      ///< Options may follow operands.
    ordered,  ///< The first operand ends the options.
    words,    ///< Long options with one dash, anywhere.
    ordered_words,
    tar,  ///< As `gnu`, but the first word is flags even without a dash.
    own,  ///< Not parsed: the `judge` reads the words, or with none any word is harmless.
  };

  /// The program and its subcommands, with `|` between alternatives: `git log|show`.
  std::string_view names;
  /// Such as `-abc -e=pattern --color|colour? -r:tree`. After the names, `=` marks a value, `?` a
  /// value that can only be attached, and `:` a flag. A role may follow; it is `text` otherwise.
  std::string_view options;
  /// Their roles in order, one of which may repeat: `pattern read...`.
  std::string_view operands;
  std::string_view shared_options;
  Style style = Style::gnu;
  Effect::Reach reach = Effect::Reach::itself;
  /// With these options alone and no file, it prints whole lines of its input. `-` stands for none.
  std::string_view filters_with;
  /// It may write any path that its words mention.
  bool may_write = false;
  std::string_view dialect;
  /// Makes it the guard's business, and ends the sentence that starts with the command.
  std::string_view consequence;
  std::string_view dangerous_operands;  ///< As `danger` flags do. In lower case.
  /// For what the columns above cannot say.
  void (*judge)(Step&, const Invocation&) = nullptr;
};

/// The table, in sections. The entries of the first two are read-only, and no others are.
[[nodiscard]] std::span<const Program> readers();
[[nodiscard]] std::span<const Program> git_readers();
[[nodiscard]] std::span<const Program> writers();
[[nodiscard]] std::span<const Program> runners();
[[nodiscard]] std::span<const Program> hazards();

}  // namespace autogate::policy::shell
