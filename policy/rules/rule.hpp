#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/paths/glob.hpp"
#include "policy/rules.hpp"
#include "policy/rules/command_pattern.hpp"

namespace autogate::policy::rules {

/// What a rule governs. All but `named` work on kinds, whichever tool has them.
enum class Family { named, shell, fetch, read, search, glob, list, edit, write, notebook };

/// `key:value`.
struct ArgumentTest {
  std::string key;
  std::string value;
};

/// One path pattern of a rule.
struct PathPattern {
  paths::Glob glob;
  /// For a restriction that ends in a literal name, which may be a directory's: what that holds.
  std::optional<paths::Glob> contents;

  [[nodiscard]] const paths::Glob& widest() const { return contents ? *contents : glob; }
};

struct Rule {
  std::string text;
  Family family = Family::named;
  std::string specifier;  ///< Empty if the rule covers every call.

  /// `mcp__SERVER`, `mcp__SERVER__TOOL`, or the `tool_key` of a client's own tool.
  std::string name;
  bool name_is_prefix = false;
  std::vector<ArgumentTest> tests;
  std::string literal;  ///< The piece of the specifier that is no test.

  CommandPattern command;
  std::vector<PathPattern> paths;
  std::string host;

  /// Whether, as an allow rule, it is set aside in auto mode whatever the tool.
  bool is_too_broad = false;
};

/// What a rule's paths are relative to.
struct Anchors {
  const Places& places;
  RealPath real_path = nullptr;
};

/// Throws BadRule.
[[nodiscard]] Rule parse_rule(std::string_view text, bool restricts, const Anchors& anchors);

/// Clients spell one tool `WebSearch`, `web_search` and `websearch`; this is the last.
[[nodiscard]] std::string tool_key(std::string_view name);

}  // namespace autogate::policy::rules
