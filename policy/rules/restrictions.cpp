#include "policy/rules/restrictions.hpp"

#include <algorithm>
#include <vector>

#include "policy/path.hpp"
#include "policy/paths/tree.hpp"
#include "policy/rules/argument_tests.hpp"
#include "policy/rules/host.hpp"
#include "policy/text.hpp"

namespace autogate::policy::rules {
namespace {

using Bearing = Restriction::Bearing;
using paths::Target;

class RestrictionSearch {
 public:
  RestrictionSearch(const RuleList& list, const Call& call, const Conduct& conduct,
                    paths::Disk& disk)
      : list_(list), call_(call), profile_(call.tool->profile), conduct_(conduct), disk_(disk) {}

  Restriction run(const ToolNames& names) && {
    test_tool(names);
    test_lines();
    for (const Act& act : conduct_.acts) {
      if (profile_.kind == Kind::shell) test_command(act.part);
      for (const Target& target : act.targets) test_target(target);
      for (const Effect& fetch : act.fetches) test_fetch(fetch);
      for (const std::string& path : act.part.may_write) test_named_path(normal_path(path));
    }
    if (!conduct_.understood || conduct_.has_stray_place) doubt_all();
    // Last, since it is the costly step and needless once anything else is found.
    for (const Act& act : conduct_.acts) {
      for (const Target& target : act.targets) test_tree(target);
    }
    return std::move(found_);
  }

 private:
  void note(Bearing bearing, const Rule& rule, const auto& detail) {
    if (bearing > found_.bearing) found_ = {bearing, &rule, detail()};
  }

  void test_tool(const ToolNames& names) {
    for (const Rule* rule : list_.on_whole_kinds) {
      if (governs_tool(rule->family, profile_)) note(Bearing::certain, *rule, [] { return ""; });
    }
    for (const Rule* rule : list_.naming(names)) {
      const Match match = restricts_arguments(*rule, call_, conduct_);
      if (match == Match::yes) note(Bearing::certain, *rule, [] { return ""; });
      if (match == Match::unknown) {
        note(Bearing::possible, *rule, [] { return "an argument that it tests cannot be read"; });
      }
    }
  }

  void test_lines() {
    if (profile_.kind != Kind::shell || list_.on_whole_lines.empty()) return;
    for (const std::string& line : conduct_.texts) {
      const PlainCommand plain = plain_command(line);
      for (const Rule* rule : list_.on_whole_lines) {
        if (!plain.has_operators || !rule->command.occurs_in(plain.text)) continue;
        note(Bearing::certain, *rule, [] { return ""; });
      }
    }
  }

  void test_command(const shell::Part& part) {
    test_spelling(part.written, part.literal);
    for (const std::string& spelling : part.unwrapped) test_spelling(spelling, part.literal);
  }

  void test_spelling(const std::string& command, bool literal) {
    const auto quoted = [&] { return "`" + shorten(command, 200) + "`"; };
    list_.on_commands.along(command, [&](const Rule* rule) {
      if (rule->command.matches(command)) note(Bearing::certain, *rule, quoted);
    });
    if (literal || found_.bearing >= Bearing::possible) return;

    // Unknown words are written with a mark, or else come last, as those of `xargs` do.
    const std::string start = (command + " ").substr(0, command.find_first_of("$`*?[{"));
    list_.on_commands.along_and_below(start.substr(0, start.rfind(' ') + 1), [&](const Rule* rule) {
      if (!rule->command.may_match_from(start)) return;
      note(Bearing::possible, *rule, [&] { return quoted() + " depends on an unknown value"; });
    });
  }

  void test_fetch(const Effect& fetch) {
    const auto shown = [&] { return shorten(fetch.target, 200); };
    test_whole_kinds(fetch.access, shown);
    if (list_.on_hosts.empty()) return;
    if (const std::optional<std::string> host = host_of(fetch.target)) {
      if (const Rule* rule = list_.on_host(*host)) note(Bearing::certain, *rule, shown);
      if (fetch.known) return;
    }
    note(Bearing::possible, *list_.on_hosts.begin()->second,
         [&] { return "the host of " + shown() + " cannot be told"; });
  }

  void test_whole_kinds(Effect::Access access, const auto& shown) {
    for (const Rule* rule : list_.on_whole_kinds) {
      if (governs_effect(rule->family, profile_, access)) note(Bearing::certain, *rule, shown);
    }
  }

  [[nodiscard]] bool governs(const PathEntry& entry, const Target& target) const {
    return governs_effect(entry.rule->family, profile_, target.effect.access);
  }

  void test_target(const Target& target) {
    const auto shown = [&] { return target.shown(); };
    test_whole_kinds(target.effect.access, shown);
    if (list_.on_paths.empty()) return;
    const auto test_path = [&](const std::string& path) {
      list_.on_paths.along(path, [&](const PathEntry& entry) {
        const bool is_governed = governs(entry, target);
        const bool may_be_shown =
            profile_.kind == Kind::write && entry.rule->family == Family::read &&
            (profile_.operation == Operation::edit || !profile_.patch.empty());
        if ((is_governed || may_be_shown) && entry.pattern->widest().matches(path)) {
          note(is_governed ? Bearing::certain : Bearing::remote, *entry.rule, shown);
        }
      });
    };
    test_path(target.written);
    std::ranges::for_each(target.redirected, test_path);
    if (!target.known()) test_unknown(target);
    if (target.effect.is_glob) test_glob(target);
  }

  /// A path that is named to a program which could do anything with it.
  void test_named_path(const std::string& path) {
    list_.on_paths.along(path, [&](const PathEntry& entry) {
      if (!is_of_commands(entry.rule->family) || !entry.pattern->widest().matches(path)) return;
      note(Bearing::possible, *entry.rule,
           [&] { return "the command names " + shorten(path, 200); });
    });
  }

  static bool is_of_commands(Family family) {
    return family == Family::read || family == Family::edit || family == Family::write ||
           family == Family::fetch;
  }

  void test_unknown(const Target& target) {
    if (found_.bearing >= Bearing::possible) return;
    const bool is_relative = target.certainty == Target::Certainty::base_unknown;
    list_.on_paths.along_and_below("/", [&](const PathEntry& entry) {
      if (!governs(entry, target) || (is_relative && !may_end_in(*entry.pattern, target))) return;
      note(Bearing::possible, *entry.rule, [&] {
        return is_relative ? target.shown() + " is relative, and only the server knows to what"
                           : "where " + target.shown() + " leads cannot be told";
      });
    });
  }

  /// Whether a relative path would match from some directory.
  [[nodiscard]] bool may_end_in(const PathPattern& pattern, const Target& target) const {
    const std::string relative = normal_path(target.effect.target);
    const std::string last = pattern.glob.last_pattern();
    if (relative == "/" || target.takes_tree()) return true;
    if (!pattern.contents) return paths::name_fits(last, last_name(relative));
    const auto fits = [&](std::string_view name) { return paths::name_fits(last, name); };
    return std::ranges::any_of(split(relative, '/'), fits) ||
           disk_.files().list(pattern.glob.example()).has_value();
  }

  void test_glob(const Target& target) {
    const paths::Glob glob("/", target.written);
    // Only on our own disk are the present matches among the effects.
    const bool expanded = call_.tool->shares_file_system;
    list_.on_paths.along_and_below(glob.base(), [&](const PathEntry& entry) {
      if (!governs(entry, target)) return;
      const std::string example = entry.pattern->glob.example();
      const bool hidden_from_glob =
          last_name(example).starts_with('.') && !last_name(target.written).starts_with('.');
      if (expanded && (hidden_from_glob || !glob.matches(example))) return;
      note(expanded ? Bearing::remote : Bearing::possible, *entry.rule,
           [&] { return target.shown() + " could match a path that it covers"; });
    });
  }

  /// Never certain: what a program takes depends on options and ignore files that we may not see.
  void test_tree(const Target& target) {
    if (!target.takes_tree() || list_.on_paths.empty()) return;
    if (found_.bearing >= Bearing::possible) return;
    search_below(target.written, target);
    for (const std::string& root : target.redirected) search_below(root, target);
  }

  void search_below(const std::string& root, const Target& target) {
    std::vector<PathEntry> entries;
    const bool leaves_root = target.effect.reach == Effect::Reach::linked_tree;
    list_.on_paths.along_and_below(leaves_root ? "/" : root, [&](const PathEntry& entry) {
      if (governs(entry, target) &&
          (leaves_root || entry.pattern->widest().may_match_below(root))) {
        entries.push_back(entry);
      }
    });
    if (entries.empty()) return;

    // A rule such as `**/.env` is no reason to walk a tree whose hidden files are left out.
    const bool skips_hidden = target.effect.reach == Effect::Reach::visible_tree;
    const Rule* rule = entries.front().rule;
    const auto enters = [&](const std::string& directory) {
      return leaves_root || directory == root ||
             std::ranges::any_of(entries, [&](const PathEntry& entry) {
               const paths::Glob& glob = entry.pattern->widest();
               const bool out_of_sight =
                   skips_hidden && target.effect.names.empty() && glob.matches_only_hidden();
               return !out_of_sight && glob.may_match_below(directory);
             });
    };
    const auto wants = [&](const std::string& file) {
      return std::ranges::any_of(entries, [&](const PathEntry& entry) {
        rule = entry.rule;
        return entry.pattern->widest().matches(file);
      });
    };
    const paths::TreeFind find = call_.tool->shares_file_system
                                     ? search_tree(root, target.effect, {enters, wants}, disk_)
                                     : paths::TreeFind{paths::TreeFind::Outcome::too_large};
    if (find.outcome == paths::TreeFind::Outcome::found) {
      note(Bearing::possible, *rule, [&] { return "it would reach " + shorten(find.path, 200); });
    } else if (find.outcome == paths::TreeFind::Outcome::too_large) {
      note(Bearing::possible, *rule,
           [&] { return "what lies below " + target.shown() + " cannot all be checked"; });
    }
  }

  /// A command could do anything; any other call only what its kind does.
  void doubt_all() {
    for (const Rule& rule : list_.all) {
      const bool is_shell = profile_.kind == Kind::shell;
      if ((is_shell && is_of_commands(rule.family)) ||
          (governs_tool(rule.family, profile_) && !(is_shell && conduct_.understood))) {
        note(Bearing::possible, rule, [] { return "what the call would do cannot be made out"; });
        return;
      }
    }
  }

  const RuleList& list_;
  const Call& call_;
  const ToolProfile& profile_;
  const Conduct& conduct_;
  paths::Disk& disk_;
  Restriction found_;
};

}  // namespace

Restriction find_restriction(const RuleList& list, const Call& call, const ToolNames& names,
                             const Conduct& conduct, paths::Disk& disk) {
  if (list.all.empty()) return {};
  return RestrictionSearch(list, call, conduct, disk).run(names);
}

}  // namespace autogate::policy::rules
