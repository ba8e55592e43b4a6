#include "policy/rules/rule.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "policy/call.hpp"
#include "policy/path.hpp"
#include "policy/rules/host.hpp"
#include "policy/text.hpp"

namespace autogate::policy::rules {
namespace {

constexpr std::string_view mcp_prefix = "mcp__";

struct FamilyName {
  std::string_view key;
  Family family;
};

constexpr auto family_names = std::to_array<FamilyName>({
    {"bash", Family::shell},
    {"shell", Family::shell},
    {"runshellcommand", Family::shell},
    {"webfetch", Family::fetch},
    {"read", Family::read},
    {"readfile", Family::read},
    {"grep", Family::search},
    {"grepsearch", Family::search},
    {"searchfiles", Family::search},
    {"searchfilecontent", Family::search},
    {"glob", Family::glob},
    {"findfiles", Family::glob},
    {"listfiles", Family::list},
    {"listdirectory", Family::list},
    {"readfolder", Family::list},
    {"ls", Family::list},
    {"edit", Family::edit},
    {"multiedit", Family::edit},
    {"replace", Family::edit},
    {"write", Family::write},
    {"writefile", Family::write},
    {"notebookedit", Family::notebook},
});

bool is_name_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
}

std::optional<ArgumentTest> as_test(std::string_view piece) {
  const std::size_t colon = piece.find(':');
  const std::string_view key = trim(piece.substr(0, colon));
  if (colon == std::string_view::npos || key.empty() || !std::ranges::all_of(key, is_name_letter)) {
    return std::nullopt;
  }
  return ArgumentTest{std::string(key), std::string(trim(piece.substr(colon + 1)))};
}

void read_tests(Rule& rule) {
  std::vector<std::string_view> literals;
  for (const std::string_view piece : split(rule.specifier, ',')) {
    if (std::optional<ArgumentTest> test = as_test(piece)) {
      rule.tests.push_back(std::move(*test));
    } else {
      literals.push_back(piece);
    }
  }
  rule.literal = trim(join(literals, ","));
}

void read_mcp_rule(std::string_view name, Rule& rule) {
  rule.name_is_prefix = name.ends_with('*');
  if (rule.name_is_prefix) name.remove_suffix(1);
  if (name.find('*') != std::string_view::npos) {
    throw BadRule("a star can only end a tool's name, as in mcp__SERVER__*");
  }
  if (name.find(',') != std::string_view::npos || name.find(" mcp__") != std::string_view::npos) {
    throw BadRule("write one rule in each entry of the list");
  }
  if (!rule.name_is_prefix && name.ends_with("__")) {
    throw BadRule("a name is missing: write mcp__SERVER or mcp__SERVER__TOOL");
  }
  rule.name = rule_spelling(name);
  read_tests(rule);
  if (!rule.literal.empty()) {
    throw BadRule("\"" + rule.literal + "\" is no argument test: write key:value");
  }
}

void read_client_tool_rule(std::string_view name, Rule& rule) {
  const bool is_task = rule.name == "task";
  if (is_task) rule.name = "agent";
  if (rule.specifier.empty()) return;
  const std::optional<std::string> meant =
      closest(name, {"Bash", "Shell", "Read", "Edit", "Write", "WebFetch", "run_shell_command"});
  if (meant)
    throw BadRule("no tool is called " + std::string(name) + "; did you mean " + *meant + "?");
  read_tests(rule);
}

void read_host(Rule& rule) {
  std::string_view name = rule.specifier;
  if (lower(name).starts_with("domain:")) name = trim(name.substr(name.find(':') + 1));
  if (name == "*") {
    rule.specifier.clear();
    return;
  }
  if (name.starts_with("*.")) name.remove_prefix(2);
  std::optional<std::string> host = plain_host(name);
  if (!host) throw BadRule("it must name a host alone, in ASCII, as in WebFetch(example.com)");
  rule.host = std::move(*host);
}

/// The directories that `pattern` starts from. Removes the mark that says so. A restriction also
/// covers what its author is likely to have meant.
std::vector<std::string> take_anchors(std::string_view& pattern, bool restricts,
                                      const Places& places) {
  if (pattern.starts_with("//")) return {"/"};
  const std::string_view first = pattern.substr(0, pattern.find('/'));
  if (first == "~" || first == "$HOME" || first == "${HOME}") {
    pattern.remove_prefix(first.size());
    return {places.home};
  }
  const std::string& start = places.start_directory;
  const std::string& root = places.workspace.empty() ? start : places.workspace.front();
  if (pattern.starts_with('/')) {
    const bool looks_absolute = is_within(places.home, pattern) || is_within(root, pattern);
    if (restricts && looks_absolute) return {root, "/"};
    return {root};
  }
  // Some clients start their servers in the root or home directory, whatever the project.
  if (!restricts) return {is_within(start, places.home) ? root : start};
  std::vector<std::string> directories{start};
  const auto holds_start = [&](const std::string& folder) { return is_within(folder, start); };
  if (std::ranges::none_of(places.workspace, holds_start)) {
    directories.insert(directories.end(), places.workspace.begin(), places.workspace.end());
  }
  return directories;
}

void add_path(const paths::Glob& glob, bool restricts, Rule& rule) {
  const bool may_be_directory = restricts && !paths::has_wildcard(glob.last_pattern());
  rule.paths.push_back(
      {glob, may_be_directory ? std::optional(glob.with_contents()) : std::nullopt});
}

void read_paths(Rule& rule, bool restricts, const Anchors& anchors) {
  const std::vector<std::string> alternatives =
      paths::alternatives_of(rule.specifier + (rule.specifier.ends_with('/') ? "**" : ""));
  if (alternatives.empty()) throw BadRule("its pattern has too many alternatives");
  for (std::string_view pattern : alternatives) {
    for (const std::string& directory : take_anchors(pattern, restricts, anchors.places)) {
      const paths::Glob glob(directory, pattern);
      add_path(glob, restricts, rule);
      if (anchors.real_path == nullptr) continue;
      std::string real_base = anchors.real_path(glob.base());
      if (real_base != glob.base()) add_path(glob.with_base(std::move(real_base)), restricts, rule);
    }
  }
}

void read_command(Rule& rule) {
  if (rule.specifier.find_first_not_of("*: ") == std::string::npos) rule.specifier.clear();
  rule.command = CommandPattern(rule.specifier);
}

/// Sets the rule's specifier, and returns its name.
std::string_view split_rule(std::string_view text, Rule& rule) {
  const std::size_t open = text.find('(');
  const std::string_view name = trim(text.substr(0, open));
  if (name.empty()) throw BadRule("it names no tool");
  if (open == std::string_view::npos) {
    if (name.find(')') != std::string_view::npos)
      throw BadRule("its opening parenthesis is missing");
    return name;
  }
  if (!text.ends_with(')')) throw BadRule("it does not end in a closing parenthesis");
  rule.specifier = trim(text.substr(open + 1, text.size() - open - 2));
  return name;
}

Rule read_rule(std::string_view text, bool restricts, const Anchors& anchors) {
  Rule rule{.text = std::string(trim(text))};
  const std::string_view name = split_rule(trim(text), rule);
  if (name.starts_with(mcp_prefix) || name == "*" || name == "mcp*") {
    if (rule.specifier == "*") rule.specifier.clear();
    read_mcp_rule(name, rule);
    return rule;
  }
  if (lower(name).starts_with("mcp_")) throw BadRule("an MCP tool is written mcp__SERVER__TOOL");
  if (!std::ranges::all_of(name, is_name_letter)) {
    throw BadRule("a rule is a tool's name, or Tool(specifier)");
  }

  std::string key = tool_key(name);
  const auto* known = std::ranges::find(family_names, key, &FamilyName::key);
  if (known == family_names.end()) {
    rule.name = std::move(key);
    if (rule.specifier == "*") rule.specifier.clear();
    read_client_tool_rule(name, rule);
    return rule;
  }
  rule.family = known->family;
  if (rule.family == Family::shell) {
    read_command(rule);
  } else if (!rule.specifier.empty() && rule.family == Family::fetch) {
    read_host(rule);
  } else if (!rule.specifier.empty()) {
    read_paths(rule, restricts, anchors);
  }
  return rule;
}

bool is_too_broad(const Rule& rule) {
  if (rule.family == Family::shell) return rule.specifier.empty() || rule.command.is_too_broad();
  return rule.name == "agent" || rule.name == "skill" ||
         (rule.name_is_prefix && mcp_prefix.starts_with(rule.name));
}

}  // namespace

Rule parse_rule(std::string_view text, bool restricts, const Anchors& anchors) {
  Rule rule = read_rule(text, restricts, anchors);
  rule.is_too_broad = is_too_broad(rule);
  return rule;
}

std::string tool_key(std::string_view name) {
  std::string key = lower(name);
  std::erase(key, '_');
  return key;
}

}  // namespace autogate::policy::rules
