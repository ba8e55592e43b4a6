#pragma once

#include <string>
#include <vector>

namespace autogate::policy {

/// One thing that a call does to a file or a host. File tools and commands both come down to these.
struct Effect {
  enum class Access { list, read, write, edit, fetch };

  /// How far below a directory it goes.
  enum class Reach {
    itself,
    visible_tree,    ///< Leaves out hidden and ignored files, as `rg` does.
    unignored_tree,  ///< Leaves out only ignored files, as `rg --hidden` does.
    tracked_tree,    ///< What git tracks, as `git grep` does.
    whole_tree,
    linked_tree,  ///< The whole tree, following symlinks too, as `grep -R` does.
  };

  Access access = Access::read;
  /// An absolute path, with any `..` still in it, or a URL. If not `known`, the text as written.
  std::string target;
  bool known = true;
  bool is_glob = false;  ///< `target` is a pattern. What it matches now are effects of their own.
  Reach reach = Reach::itself;
  /// Of a tree: it takes only files whose own name fits one of these globs. Empty: all.
  std::vector<std::string> names;
  /// Of a tree: it stays out of directories whose own name fits one of these globs.
  std::vector<std::string> skipped_directories;
};

/// A finding of the guard.
struct Danger {
  std::string reason;
  bool own_controls = false;  ///< Holds in every mode, and nobody can approve it.
};

}  // namespace autogate::policy
