#include "policy/conduct.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "policy/argument_lookup.hpp"
#include "policy/path.hpp"
#include "policy/paths/argument.hpp"
#include "policy/paths/sensitive.hpp"
#include "policy/sql/analysis.hpp"
#include "policy/text.hpp"

namespace autogate::policy {
namespace {

class ConductReader {
  using Access = Effect::Access;

 public:
  ConductReader(const Call& call, paths::Disk& disk)
      : tool_(*call.tool),
        profile_(tool_.profile),
        arguments_(call.arguments.tree()),
        disk_(disk) {}

  Conduct read() && {
    find_unknown_argument();
    if (profile_.kind == Kind::shell) {
      read_commands();
    } else if (profile_.kind == Kind::sql) {
      read_statements();
    } else {
      read_other(conduct_.acts.emplace_back());
    }
    return std::move(conduct_);
  }

 private:
  void find_unknown_argument() {
    if (!profile_.known_arguments) return;
    for (const auto& member : arguments_) {
      const std::string_view key = member.key();
      if (std::ranges::count(*profile_.known_arguments, key) > 0) continue;
      conduct_.oddity = "the profile does not know the argument " + shorten(key, 80);
      const boost::json::value& value = member.value();
      conduct_.has_stray_place |=
          (value.is_string() || value.is_structured()) && may_name_a_place(key);
      conduct_.is_command_altered |= alters_commands(lower(key));
    }
  }

  static bool alters_commands(std::string_view key) {
    return key.starts_with("env") || key.starts_with("arg") || key == "shell" || key == "stdin" ||
           key == "pid";
  }

  /// The strings that an argument holds, alone or in a list. Anything else is not understood.
  std::vector<std::string_view> strings_of(std::string_view name) {
    std::vector<std::string_view> strings;
    const auto take = [&](const boost::json::value& value) {
      if (value.is_string()) strings.emplace_back(value.get_string());
      if (!value.is_string()) conduct_.understood = false;
    };
    for (const boost::json::value* value : values_of(arguments_, name)) {
      if (value->is_array()) {
        std::ranges::for_each(value->get_array(), take);
      } else if (!value->is_null()) {
        take(*value);
      }
    }
    return strings;
  }

  void read_commands() {
    const std::vector<std::string_view> given = strings_of(profile_.command);
    constexpr std::size_t most_lines = 256;
    if (given.empty() || given.size() > most_lines) conduct_.understood = false;
    conduct_.abandoned = given.size() > most_lines;
    if (!conduct_.abandoned) conduct_.texts.assign(given.begin(), given.end());
    // A list may hold several command lines, or the words of one.
    if (given.size() > 1) conduct_.texts.push_back(quoted_words(given));

    const std::optional<std::string> directory = command_directory();
    for (const std::string& line : conduct_.texts) {
      shell::Analysis analysis = shell::analyse(line, directory, disk_.places(), disk_.files());
      conduct_.understood &= analysis.understood;
      conduct_.abandoned |= analysis.abandoned;
      conduct_.acts.reserve(conduct_.acts.size() + analysis.parts.size());
      for (shell::Part& part : analysis.parts) add_command(std::move(part));
    }
  }

  static std::string quoted_words(const std::vector<std::string_view>& words) {
    std::string line;
    for (const std::string_view word : words) {
      line += '\'';
      for (const char letter : word) line += letter == '\'' ? "'\\''" : std::string(1, letter);
      line += "' ";
    }
    return line;
  }

  std::optional<std::string> command_directory() {
    const std::vector<std::string_view> given = strings_of(profile_.cwd);
    if (given.size() > 1) conduct_.understood = false;
    if (given.empty() || given.front().empty()) return tool_.base_directory;
    paths::Target directory = locate(given.front(), Access::list);
    if (!directory.known() || directory.redirected.size() > 1) return std::nullopt;
    return std::move(directory.redirected.empty() ? directory.written : directory.redirected[0]);
  }

  void add_command(shell::Part part) {
    std::vector<Effect> effects = std::move(part.effects);
    Act& act = conduct_.acts.emplace_back(Act{.part = std::move(part)});
    act.targets.reserve(effects.size());
    for (Effect& effect : effects) {
      if (effect.access == Access::fetch) {
        add_fetch(std::move(effect), act);
      } else {
        act.targets.push_back(disk_.locate(std::move(effect)));
      }
    }
  }

  void add_fetch(Effect fetch, Act& act) {
    if (equal_ignoring_case(trim(fetch.target).substr(0, 5), "file:")) {
      act.targets.push_back(locate(fetch.target, Access::read));
    }
    act.fetches.push_back(std::move(fetch));
  }

  void read_statements() {
    for (const std::string_view statement : strings_of(profile_.statement)) {
      sql::Analysis analysis = sql::analyse(statement, profile_.dialect);
      conduct_.texts.emplace_back(statement);
      conduct_.acts.push_back(
          {.part = {.read_only = analysis.read_only, .danger = std::move(analysis.danger)}});
    }
    if (conduct_.acts.empty()) conduct_.understood = false;
  }

  void read_other(Act& act) {
    const Annotations& hints = tool_.annotations;
    if (profile_.kind == Kind::read || profile_.kind == Kind::write) read_paths(act);
    if (profile_.kind == Kind::write) check_ignore_files(act);
    if (profile_.kind == Kind::fetch) read_urls(act);
    if (profile_.kind == Kind::opaque) read_what_it_takes(act);
    act.part.read_only =
        profile_.kind == Kind::read || profile_.kind == Kind::safe ||
        (profile_.kind == Kind::opaque && tool_.annotations_trusted && hints.read_only == true &&
         hints.destructive != true && hints.open_world != true);
  }

  /// An opaque tool's paths and URL serve only to restrict it.
  void read_what_it_takes(Act& act) {
    for (const std::string& name : profile_.paths) {
      for (const std::string_view path : strings_of(name)) {
        act.targets.push_back(locate(path, Access::read));
      }
    }
    for (const std::string_view url : strings_of(profile_.url)) add_url(url, act);
  }

  void add_url(std::string_view url, Act& act) {
    add_fetch({.access = Access::fetch, .target = std::string(url)}, act);
  }

  /// Only a `prompt` is prose: in a URL, a space may be part of the login before the real host.
  void read_urls(Act& act) {
    constexpr std::string_view spaces = " \t\r\n";
    const bool is_prose = profile_.url == "prompt";
    for (const std::string_view text : strings_of(profile_.url)) {
      if (!is_prose) add_url(text, act);
      for (std::size_t end = 0; is_prose && end < text.size(); ++end) {
        const std::size_t start = end;
        end = std::min(text.find_first_of(spaces, start), text.size());
        const std::string_view word = text.substr(start, end - start);
        if (word.find(":/") != std::string_view::npos) add_url(word, act);
      }
    }
    if (act.fetches.empty()) conduct_.understood = false;
  }

  void read_paths(Act& act) {
    std::vector<std::string_view> given;
    for (const std::string& name : profile_.paths) {
      std::ranges::copy(strings_of(name), std::back_inserter(given));
    }
    for (const std::string_view patch : strings_of(profile_.patch)) {
      const std::vector<std::string_view> named = paths::paths_in_patch(patch);
      given.insert(given.end(), named.begin(), named.end());
    }
    if (given.empty() && !profile_.default_path.empty()) given.push_back(profile_.default_path);
    if (given.empty()) conduct_.understood = false;

    if (profile_.operation == Operation::move && given.size() == 2) {
      act.targets = paths::targets_of_move(locate(given[0], Access::edit),
                                           locate(given[1], Access::write), disk_);
      return;
    }
    if (profile_.operation == Operation::move) conduct_.understood = false;
    const std::vector<std::string_view> patterns = strings_of(profile_.pattern);
    for (const std::string_view path : given) {
      act.targets.push_back(locate(path, file_access(), profile_.reach));
      if (!patterns.empty()) read_patterns(patterns, act);
      if (equal_ignoring_case(path.substr(0, 4), "http") && path.find(':') <= 5) add_url(path, act);
    }
    if (!profile_.patch.empty()) read_patch_moves(act);
    if (profile_.reach == Effect::Reach::tracked_tree) check_repository(act);
  }

  /// A revision that looks like an option or names a file can make git do more than read commits,
  /// and so can the `config` of a bare repository, which is an ordinary file to the one around it.
  void check_repository(const Act& act) {
    for (const std::string& name : profile_.revisions) {
      for (const std::string_view revision : strings_of(name)) {
        if (!revision.starts_with('-') && revision.find(':') == std::string_view::npos) continue;
        conduct_.oddity = shorten(revision, 80) + " is not a plain revision";
      }
    }
    for (const paths::Target& target : act.targets) {
      if (!disk_.files().read(path_from(target.written, "HEAD"))) continue;
      conduct_.oddity = target.shown() + " is a bare repository";
    }
  }

  [[nodiscard]] bool unhides_secrets(const boost::json::value& value) const {
    const auto in = [this](const boost::json::value& inner) { return unhides_secrets(inner); };
    if (value.is_array()) return std::ranges::any_of(value.get_array(), in);
    if (value.is_object()) {
      return std::ranges::any_of(value.get_object(),
                                 [&](const auto& member) { return in(member.value()); });
    }
    return value.is_string() && paths::unhides_secrets(value.get_string(), disk_.places());
  }

  void check_ignore_files(const Act& act) {
    const auto is_ignore_file = [](const std::string& path) {
      return equal_ignoring_case(last_name(path), ".gitignore");
    };
    for (const paths::Target& target : act.targets) {
      if (target.effect.access != Access::write || !target.any_path(is_ignore_file)) continue;
      if (profile_.operation == Operation::move || unhides_secrets(arguments_)) {
        conduct_.oddity = "the new .gitignore could show secret files to searches";
      }
      return;
    }
  }

  /// A patch that moves a file lets it be read under its new name.
  void read_patch_moves(Act& act) {
    const auto moves = [](std::string_view patch) {
      return patch.find("*** Move to:") != std::string_view::npos;
    };
    if (std::ranges::none_of(strings_of(profile_.patch), moves)) return;
    for (paths::Target target : std::vector(act.targets)) {
      target.effect.access = Access::read;
      act.targets.push_back(std::move(target));
    }
  }

  /// Adds the globs that narrow the last target, which may also lead out of it.
  void read_patterns(const std::vector<std::string_view>& patterns, Act& act) {
    constexpr std::size_t longest_pattern = 1024;
    const std::size_t root = act.targets.size() - 1;
    std::vector<std::string> globs;
    if (patterns.size() == 1 && patterns.front().size() <= longest_pattern) {
      globs = paths::globs_in_argument(patterns.front());
    }
    if ((globs.empty() && !patterns.front().empty()) || root > 0) conduct_.understood = false;
    if (!conduct_.understood) return;
    for (const std::string& glob : globs) {
      if (glob.starts_with('!')) continue;
      const bool leaves = glob.starts_with('~') || glob.find("..") != std::string::npos;
      const std::string path = path_from(act.targets[root].written, glob);
      act.targets.push_back(disk_.locate(
          {.access = file_access(), .target = path, .known = !leaves, .is_glob = true}));
      // What a glob picks is searched even if it is hidden or ignored.
      if (act.targets[root].takes_tree()) {
        paths::Target picked = act.targets[root];
        picked.effect.names = {std::string(last_name(glob))};
        act.targets.push_back(std::move(picked));
      }
    }
    // Any other glob may stand for a directory, with all that it holds.
    const auto is_extension = [](const std::string& glob) {
      return !glob.starts_with('!') && last_name(glob).starts_with("*.");
    };
    if (!globs.empty() && std::ranges::all_of(globs, is_extension)) {
      act.targets[root].effect.reach = Effect::Reach::itself;
    }
  }

  [[nodiscard]] Access file_access() const {
    const Operation operation = profile_.operation;
    if (profile_.kind == Kind::write) return Access::write;
    return operation == Operation::list || operation == Operation::glob ? Access::list
                                                                        : Access::read;
  }

  paths::Target locate(std::string_view path, Access access,
                       Effect::Reach reach = Effect::Reach::itself) {
    return paths::locate_argument(path, access, reach, tool_, disk_);
  }

  const Tool& tool_;
  const ToolProfile& profile_;
  const boost::json::object& arguments_;
  paths::Disk& disk_;
  Conduct conduct_;
};

}  // namespace

Conduct conduct_of(const Call& call, paths::Disk& disk) { return ConductReader(call, disk).read(); }

}  // namespace autogate::policy
