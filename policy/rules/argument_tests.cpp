#include "policy/rules/argument_tests.hpp"

#include <algorithm>
#include <charconv>

#include "policy/argument_lookup.hpp"
#include "policy/text.hpp"

namespace autogate::policy::rules {
namespace {

bool fits(std::string_view pattern, std::string_view text) {
  // Most texts differ from the start, and need no copy to tell.
  const std::size_t star = pattern.find('*');
  if (!equal_ignoring_case(pattern.substr(0, star), text.substr(0, star))) return false;
  return star == std::string_view::npos || matches_wildcard(lower(pattern), lower(text));
}

std::optional<double> number_in(std::string_view text) {
  if (text.empty() || lower(text.front()) >= 'a') return std::nullopt;
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

Match value_match(std::string_view pattern, const boost::json::value& value) {
  if (const auto* array = value.if_array()) {
    Match best = Match::no;
    for (const auto& element : *array) best = std::max(best, value_match(pattern, element));
    return best;
  }
  const std::string printed = value.is_string() ? std::string() : print_json(value);
  const std::string_view text = value.is_string() ? trim(value.get_string()) : printed;
  // To a server, `5.0` and `"05"` may well be 5.
  const std::optional<double> number = number_in(pattern);
  if (fits(pattern, text) || (number && number == number_in(text))) return Match::yes;
  return value.is_object() ? Match::unknown : Match::no;
}

bool names_path(std::string_view key, const ToolProfile& profile) {
  return std::ranges::any_of(
      profile.paths, [&](const std::string& name) { return equal_ignoring_case(name, key); });
}

bool any_part_matches(const CommandPattern& pattern, const Conduct& conduct) {
  const auto matches = [&](const std::string& command) { return pattern.matches(command); };
  return std::ranges::any_of(conduct.acts, [&](const Act& act) {
    return matches(act.part.written) || std::ranges::any_of(act.part.unwrapped, matches);
  });
}

/// Whether a path argument fits once it is made normal, or its symlinks are followed.
bool any_target_fits(std::string_view pattern, const Conduct& conduct) {
  return std::ranges::any_of(conduct.acts.front().targets, [&](const paths::Target& target) {
    return target.any_path([&](const std::string& path) { return fits(pattern, path); });
  });
}

Match test_match(const ArgumentTest& test, const Call& call, const Conduct& conduct) {
  const ToolProfile& profile = call.tool->profile;
  const auto values = values_of(call.arguments.tree(), test.key);
  // The argument may live on under another name.
  Match best = values.empty() && call.tool->drifted ? Match::unknown : Match::no;
  for (const boost::json::value* value : values) {
    best = std::max(best, value_match(test.value, *value));
  }
  if (profile.kind == Kind::shell && equal_ignoring_case(test.key, profile.command)) {
    if (any_part_matches(CommandPattern(test.value), conduct)) return Match::yes;
    if (!conduct.understood) best = std::max(best, Match::unknown);
  }
  const bool on_the_path = profile.paths.size() == 1 && names_path(test.key, profile);
  if (on_the_path && !conduct.acts.empty() && any_target_fits(test.value, conduct))
    return Match::yes;
  return best;
}

std::string_view subject_of(const ToolProfile& profile) {
  if (!profile.subject.empty()) return profile.subject;
  return profile.kind == Kind::agent ? "subagent_type" : "";
}

Match literal_match(std::string_view literal, const Call& call, const Conduct& conduct) {
  const ToolProfile& profile = call.tool->profile;
  const std::string_view subject =
      profile.kind == Kind::shell ? std::string_view(profile.command) : subject_of(profile);
  if (!subject.empty())
    return test_match({std::string(subject), std::string(literal)}, call, conduct);
  const bool in_any = std::ranges::any_of(call.arguments.tree(), [&](const auto& member) {
    return value_match(literal, member.value()) == Match::yes;
  });
  return in_any ? Match::yes : Match::no;
}

/// A star must not span the `..` that leaves a directory, nor the `;` that starts a new statement.
bool star_is_harmless(std::string_view text, bool is_statement) {
  if (is_statement) return trim(text).find(';') >= trim(text).size() - 1;
  return text.find("/../") == std::string_view::npos && !text.ends_with("/..") &&
         !text.starts_with("../");
}

bool value_admitted(std::string_view pattern, const boost::json::value& value, bool is_statement) {
  if (const auto* array = value.if_array()) {
    return !array->empty() && std::ranges::all_of(*array, [&](const auto& element) {
      return value_admitted(pattern, element, is_statement);
    });
  }
  if (pattern == "*") return true;
  if (!value.is_string()) return !value.is_object() && fits(pattern, print_json(value));
  return fits(pattern, value.get_string()) && (pattern.find('*') == std::string_view::npos ||
                                               star_is_harmless(value.get_string(), is_statement));
}

bool test_admits(std::string_view key, std::string_view pattern, const Call& call) {
  const auto values = values_of(call.arguments.tree(), key);
  const bool is_statement = equal_ignoring_case(key, call.tool->profile.statement);
  return !values.empty() && std::ranges::all_of(values, [&](const boost::json::value* value) {
    return value_admitted(pattern, *value, is_statement);
  });
}

}  // namespace

Match restricts_arguments(const Rule& rule, const Call& call, const Conduct& conduct) {
  // A literal may hold a colon, as in `Skill(office:pdf)`.
  if (!rule.tests.empty() && !subject_of(call.tool->profile).empty() &&
      literal_match(rule.specifier, call, conduct) == Match::yes) {
    return Match::yes;
  }
  Match match = rule.literal.empty() ? Match::yes : literal_match(rule.literal, call, conduct);
  for (const ArgumentTest& test : rule.tests) {
    match = std::min(match, test_match(test, call, conduct));
  }
  return match;
}

bool admits_arguments(const Rule& rule, const Call& call) {
  const ToolProfile& profile = call.tool->profile;
  const bool is_shell = profile.kind == Kind::shell;
  if (!rule.tests.empty() && test_admits(subject_of(profile), rule.specifier, call)) return true;
  if (!rule.literal.empty() && !is_shell && !test_admits(subject_of(profile), rule.literal, call)) {
    return false;
  }
  return std::ranges::all_of(rule.tests, [&](const ArgumentTest& test) {
    return (is_shell && equal_ignoring_case(test.key, profile.command)) ||
           test_admits(test.key, test.value, call);
  });
}

}  // namespace autogate::policy::rules
