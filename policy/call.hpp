#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "policy/arguments.hpp"

namespace autogate::policy {

enum class Kind { opaque, safe, read, write, shell, sql, fetch, agent };

[[nodiscard]] std::string_view name_of(Kind kind);

/// What a tool does, and which arguments say to what.
struct ToolProfile {
  Kind kind = Kind::opaque;
  std::vector<std::string> paths;
  std::string command;
  std::string cwd;
  std::string statement;
  std::string dialect;
  std::string url;
  std::string prompt;
  /// A call with any other argument is not fast. Empty: those named above and in the tool's schema.
  std::optional<std::vector<std::string>> known_arguments;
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

/// Hex SHA-256 of the server, the tool, its base directory and the canonical arguments.
[[nodiscard]] std::string fingerprint(const Call& call);

}  // namespace autogate::policy
