#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/arguments.hpp"
#include "policy/effect.hpp"

namespace autogate::policy {

enum class Kind { opaque, safe, read, write, shell, sql, fetch, agent };

[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::optional<Kind> kind_named(std::string_view name);

/// What a `read` or `write` tool does with its paths, and so which rules besides `Read` and `Edit`
/// cover it.
enum class Operation {
  plain,     ///< Reads or writes them. `Write` covers such a write.
  list,      ///< Shows names and sizes only. `ListFiles`.
  glob,      ///< Finds names below them. `Glob`.
  search,    ///< Reads contents below them. `Grep`.
  edit,      ///< Changes a file that exists; `Write` does not cover it.
  notebook,  ///< `NotebookEdit`.
  move,      ///< Moves the first of `paths` to the second, with all that is below it.
};

[[nodiscard]] std::optional<Operation> operation_named(std::string_view name);

/// What a tool does, and which arguments say to what.
struct ToolProfile {
  Kind kind = Kind::opaque;
  std::vector<std::string> paths;
  std::string command;
  std::string cwd;
  std::string statement;
  std::string dialect;
  std::string url;  ///< Holds a URL, or prose with URLs in it.
  std::string prompt;
  /// A call with any other argument is not fast. Empty: any argument will do.
  std::optional<std::vector<std::string>> known_arguments;

  Operation operation = Operation::plain;
  Effect::Reach reach = Effect::Reach::itself;  ///< How far below a directory a `read` tool reads.
  std::string default_path;  ///< Stands in when the call gives none of `paths`, such as `.`.
  std::string pattern;       ///< The argument with a glob, below `paths`, of the files to take.
  /// The arguments that hold a git revision, which the server puts on a command line.
  std::vector<std::string> revisions;
  std::string patch;    ///< The argument with an `apply_patch` text, which names what it writes.
  std::string alias;    ///< A further name by which rules cover a client's tool, such as `Skill`.
  std::string subject;  ///< The argument that a literal, as in `Agent(Explore)`, is compared with.
};

struct Annotations {
  std::optional<bool> read_only;
  std::optional<bool> destructive;
  std::optional<bool> idempotent;
  std::optional<bool> open_world;
};

/// All that is known of a tool before it is called.
struct Tool {
  std::string server;  ///< Empty for a client's own tool.
  std::string name;
  ToolProfile profile;
  Annotations annotations;
  bool annotations_trusted = false;
  bool drifted = false;  ///< Its schema no longer fits its profile.
  bool shares_file_system = false;
  std::optional<std::string> base_directory;  ///< Of relative paths, where known.
};

struct Call {
  std::shared_ptr<const Tool> tool;
  Arguments arguments;
};

/// `mcp__SERVER__TOOL`, or the bare name of a client's own tool.
[[nodiscard]] std::string rule_name(const Tool& tool);

/// `name` as rules spell it: characters outside `A-Za-z0-9_-` become `_`.
[[nodiscard]] std::string rule_spelling(std::string_view name);

/// Hex SHA-256 of the server, the tool, its base directory and the canonical arguments.
[[nodiscard]] std::string fingerprint(const Call& call);

}  // namespace autogate::policy
