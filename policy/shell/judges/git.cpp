#include <algorithm>
#include <memory>
#include <utility>

#include "policy/path.hpp"
#include "policy/paths/repository.hpp"
#include "policy/shell/globs.hpp"
#include "policy/shell/judges/judges.hpp"
#include "policy/text.hpp"

namespace autogate::policy::shell {
namespace {

using Access = Effect::Access;
using Reach = Effect::Reach;

constexpr std::size_t cost_of_repository = 4096;

/// Whether a repository's own settings could make a command that reads run a program.
bool names_program(std::string_view config) {
  std::string_view section;
  for (std::string_view line : split(config, '\n')) {
    line = trim(line);
    if (line.empty() || is_one_of(line[0], "#;")) continue;
    // What is not one plain header or setting could hide another.
    if (line.ends_with('\\') || !(line[0] == '[' || is_letter(line[0]))) return true;
    if (line[0] == '[') {
      if (!line.ends_with(']') || has_text(line, "=")) return true;
      section = leading_name(line.substr(1));
      continue;
    }
    const std::string_view key = leading_name(take_until(line, '='));
    const std::string_view value = trim(line);
    if (value == "false" || (value == "true" && key != "showsignature")) continue;
    const bool is_lfs = value.starts_with("git-lfs ") && !has_any_of(value, ";&|$`<>\\");
    if (is_listed(section, "include includeif pager") || (section == "filter" && !is_lfs) ||
        is_listed(key, "fsmonitor external textconv pager showsignature") ||
        (section == "diff" && key == "command") ||
        (is_listed(section, "format pretty") && has_text(value, "%g"))) {
      return true;
    }
  }
  return false;
}

bool holds_entry(const FileSystem& files, std::string_view directory, std::string_view name) {
  const auto entries = files.list(directory);
  return entries && std::ranges::count(*entries, name, &FileSystem::Entry::name) > 0;
}

/// The repository in which a command runs.
struct Repository {
  std::string top;  ///< Empty if there is none, or it may be one of several.
  std::string config;
};

Repository open_repository(Step& step) {
  const FileSystem& files = step.walker.files;
  Repository repository;
  step.touch(Access::list, {.text = "."});
  for (const std::string& start : step.state.directories()) {
    if (!step.walker.spend(cost_of_repository * std::ranges::count(start, '/'))) break;
    const std::string directory = files.resolve(start).value_or(start);
    const std::string top = paths::repository_top(directory, files).value_or("");
    // A directory with a HEAD is a bare repository, whose settings a project can ship.
    for (std::string_view below = directory; below.size() > top.size();
         below = below.substr(0, below.rfind('/'))) {
      step.require(!files.read(path_from(below, "HEAD")));
    }
    if (top.empty()) continue;
    const std::string own = paths::git_directory(top, files);
    const std::optional<std::string> common = files.read(own + "/commondir");
    const std::string shared = common ? path_from(own, trim(*common)) : own;
    const std::optional<std::string> config = files.read(shared + "/config");
    step.require(config || !holds_entry(files, shared, "config"));
    repository.config.append(lower(config.value_or(""))) += '\n';
    if (has_text(repository.config, "worktreeconfig")) {
      repository.config.append(lower(files.read(own + "/config.worktree").value_or(""))) += '\n';
    }
    if (repository.top.empty()) repository.top = top;
  }
  step.require(step.walker.spend(repository.config.size()) && !names_program(repository.config));
  return repository;
}

/// A revision, a pathspec or `revision:path`. True if it is certainly no revision.
bool touch_pathspec(Step& step, const Repository& repository, const Field& word, Access access,
                    Reach reach) {
  if (word.found) step.touch(access, word, {reach});
  if (!word.known()) return false;
  std::string_view text = word.text;
  if (starts_with_listed(text, ":! :^ :(exclude)")) return false;
  // In `HEAD@{12:00}:path`, the first colon is the date's.
  const auto colon = text.find(':', text.find("@{") < text.find(':') ? text.find('}') : 0);
  Field path{.text = word.text, .glob = word.glob};
  if (colon != nowhere) {
    // In `:2:path`, the digit picks a side of a merge.
    text.remove_prefix(starts_with_listed(text, ":0: :1: :2: :3:") ? 3 : colon + 1);
    step.require(!has_any_of(text, ":(") && !text.starts_with('/'));
    const bool from_here = starts_with_listed(text, "./ ../") || repository.top.empty();
    path = {.text = from_here ? "./" + std::string(text) : path_from(repository.top, text)};
    access = Access::read;
  }
  if (is_glob(path.text) && access == Access::read) {
    // A star in a pathspec crosses directories.
    step.touch_glob(access, path.text);
    const auto slash = path.text.rfind('/', path.text.find_first_of("*?["));
    path = {.text = slash == nowhere ? "." : path.text.substr(0, slash + 1)};
  }
  step.require(!has_text(path.text, "\\"));
  step.touch(access, path, {reach});
  if (colon != nowhere || access != Access::read) return colon != nowhere;
  // Git refuses a word that is both a file and a revision.
  const std::string full = step.likely_path(word.text);
  if (full.empty() || !step.walker.spend(cost_of_repository)) return false;
  return holds_entry(step.walker.files, full.substr(0, full.rfind('/') + 1), last_name(full));
}

void require_no_signature(Step& step, const Invocation& call) {
  for (const Option& option : call.options) {
    if (!option.value || !is_listed(option.name, "--format --pretty --sort")) continue;
    step.require(!has_listed_text(option.value->text, "%G %+G %-G signature") &&
                 !has_text(option.value->text, "% G"));
  }
}

/// The user's own settings can rewrite a remote's address.
bool holds_credentials(const Step& step, const Repository& repository) {
  const auto global = step.walker.files.read(path_from(step.walker.places.home, ".gitconfig"));
  return paths::git_config_has_credentials(repository.config + global.value_or(""));
}

/// Whether the name of the present branch is no option.
bool is_branch_plain(const Step& step, const Repository& repository) {
  const FileSystem& files = step.walker.files;
  return repository.top.empty() ||
         !has_text(files.read(paths::git_directory(repository.top, files) + "/HEAD").value_or(""),
                   "/-");
}

bool is_whole_tree(const Step& step, const Field& path) {
  if (is_listed(path.text, ":/ :/. :/* :(top) * ./*") || is_listed(path.glob, "* ./*")) return true;
  if (path.text.find_first_not_of("./") == nowhere) return !path.text.empty();
  const std::vector<std::string>& roots = step.walker.places.workspace;
  return path.known() && std::ranges::count(roots, step.likely_path(path.text)) > 0;
}

}  // namespace

void judge_git(Step& step, const Invocation& call) {
  if (!call.understood) step.escape_allow_rules();
  for (const Option& option : call.options) {
    if (option.name != "-c" || !option.value) continue;
    std::string_view value = option.value->text;
    const std::string key = lower(take_until(value, '='));
    const bool names_command = has_listed_text(key, "pager editor command external fsmonitor");
    const bool is_harmless =
        names_command ? is_listed(key, "core.pager core.fsmonitor core.editor") &&
                            (value.empty() || is_listed(value, "cat true false"))
                      : starts_with_listed(key, "color. user. advice.") ||
                            is_listed(key,
                                      "core.quotepath core.abbrev diff.renames diff.noprefix "
                                      "diff.algorithm log.date log.decorate commit.gpgsign");
    if (is_harmless && option.value->known()) continue;
    step.escape_allow_rules();
    if (key.starts_with("alias.")) {
      step.run_line(value.starts_with('!') ? std::string(value.substr(1))
                                           : "git " + std::string(value));
    } else if (names_command) {
      step.run_line(value);
    }
  }
}

void judge_git_runner(Step& step, const Invocation& /*call*/) { step.escape_allow_rules(); }

void judge_git_paths(Step& step, const Invocation& call) {
  const Repository repository = open_repository(step);
  require_no_signature(step, call);
  const bool shows_contents =
      call.has(Role::patch) || (call.scope.reach != Reach::itself && !call.has(Role::list));
  const Access access = shows_contents ? Access::read : Access::list;
  // Outside a repository, `git diff` compares any two directories.
  const bool untracked =
      call.has(Role::tree) || (repository.top.empty() && call.verb.text == "diff");
  const Reach reach = untracked ? Reach::whole_tree : Reach::tracked_tree;
  bool narrowed = call.verb.text == "blame";
  bool shows_commit = false;
  for (std::size_t at = 0; at < call.operands.size(); ++at) {
    const Field& word = *call.operands[at];
    if (!call.patterns.empty() && &word == call.patterns[0]) continue;
    const bool is_path = touch_pathspec(step, repository, word, access, reach);
    const bool is_object = has_text(word.text, ":");
    narrowed |= !is_object && (is_path || (at >= call.dashes && word.known()));
    shows_commit |= !is_object || word.text.starts_with(':');
  }
  for (const Option& option : call.options) {
    if (option.name != "-L" || !option.value) continue;
    const std::string& range = option.value->text;
    if (has_text(range, ":"))
      step.touch(Access::read, {.text = range.substr(range.rfind(':') + 1)});
  }
  const bool only_objects =
      !call.operands.empty() && !shows_commit && is_listed(call.verb.text, "show cat-file");
  if (!shows_contents || narrowed || only_objects) return;
  // Of a repository that is wider than the workspace, rules can speak only for our part.
  std::string root = call.verb.text == "grep" || repository.top.empty() ? "." : repository.top;
  for (const std::string& workspace : step.walker.places.workspace) {
    if (root != "." && is_within(root, workspace)) root = workspace;
  }
  step.touch(Access::read, {.text = root}, {call.has(Role::tree) ? reach : Reach::tracked_tree});
}

void judge_git_files(Step& step, const Invocation& call) {
  judge_git_paths(step, call);
  if (!call.has_only("-z -c --cached")) return;
  Found found{.roots = {"."},
              .directories = step.state.directories(),
              .reach = Reach::tracked_tree,
              .separator = call.has("-z") ? '\0' : '\n'};
  if (!call.operands.empty()) found.roots.clear();
  for (const Field* operand : call.operands) {
    const std::string& spec = operand->text;
    if (!operand->known() || has_any_of(spec, ":\\") || spec.starts_with('-')) return;
    const bool by_ending =
        spec.starts_with("*.") && !is_glob(spec.substr(1)) && !has_text(spec, "/");
    if (by_ending) found.names.push_back(spec);
    if (is_glob(spec) != by_ending || found.names.empty() == by_ending) return;
    if (!by_ending) found.roots.push_back(spec);
  }
  if (!found.names.empty() && !found.roots.empty()) return;
  if (found.roots.empty()) found.roots.emplace_back(".");
  step.output.found = std::make_shared<const Found>(std::move(found));
}

/// Unless it lists, `git branch NAME` and `git tag NAME` make one.
void judge_git_refs(Step& step, const Invocation& call) {
  const Repository repository = open_repository(step);
  require_no_signature(step, call);
  step.require(call.operands.empty() || call.has(Role::list));
  step.output.inert =
      call.arguments.size() == 1 && call.has("--show-current") && is_branch_plain(step, repository);
}

void judge_git_revision(Step& step, const Invocation& call) {
  const Repository repository = open_repository(step);
  require_no_signature(step, call);
  if (call.arguments.size() == 1 && call.has("--show-toplevel")) {
    // Were it to fail and print nothing, `cd $(…)` would go home.
    const bool certain = !repository.top.empty() && step.state.directories().size() == 1 &&
                         step.words.size() == 3 && !has_text(step.state.directories()[0], "/.git");
    if (certain) step.output = {.text = repository.top, .exact = true};
    return;
  }
  // `rev-parse` repeats any word that it does not know.
  const auto is_commit = [](const Field* word) {
    return is_listed(word->text, "HEAD HEAD~1 HEAD^ main master origin/main origin/master @{u}");
  };
  step.output.inert =
      call.verb.text == "merge-base" ||
      (call.verb.text == "rev-parse" && call.has_only("--short --verify --abbrev-ref") &&
       call.dashes == nowhere && std::ranges::all_of(call.operands, is_commit) &&
       is_branch_plain(step, repository));
}

void judge_git_remote(Step& step, const Invocation& /*call*/) {
  step.require(!holds_credentials(step, open_repository(step)));
}

void judge_git_config(Step& step, const Invocation& call) {
  const Repository repository = open_repository(step);
  const bool gets = call.has("--get --get-all --get-regexp") ||
                    (!call.operands.empty() && call.operands[0]->text == "get");
  if (!call.understood || (call.operands.size() > 1 && !gets)) {
    const bool is_global = call.has("--global");
    return step.touch(Access::edit,
                      {.text = is_global ? path_from(step.walker.places.home, ".gitconfig")
                                         : path_from(repository.top.empty() ? "." : repository.top,
                                                     ".git/config")});
  }
  if (call.has("-l --list")) {
    // The user's own settings may hold tokens.
    return step.require(call.has("--local") && !call.has("--global") && call.operands.empty() &&
                        !holds_credentials(step, repository) &&
                        !has_listed_text(repository.config, "token pass secret"));
  }
  const std::size_t first = !call.operands.empty() && call.operands[0]->text == "get" ? 1 : 0;
  if (call.operands.size() != first + 1 || call.has("--get-regexp")) return step.doubt();
  const std::string key = lower(call.operands[first]->text);
  step.require(starts_with_listed(key,
                                  "user. core. branch. remote. init. pull. push. commit. merge. "
                                  "diff. fetch. rebase. color. status. tag.") &&
               !has_listed_text(key, "token pass secret proxy command") &&
               !(key.starts_with("remote.") && holds_credentials(step, repository)));
}

/// `checkout`, `restore` and `rm`. Of single files, it takes context to tell whether work is lost.
void judge_git_restore(Step& step, const Invocation& call) {
  if (call.has(Role::dry) && !call.has("-W --worktree")) return;
  if (call.wants_help) return;
  for (std::size_t at = 0; at < call.operands.size(); ++at) {
    const Field& path = *call.operands[at];
    if (is_whole_tree(step, path) && (call.verb.text != "rm" || call.has("-f --force"))) {
      step.endanger("discards uncommitted work", {&call.verb, &path});
    }
    if (call.verb.text != "checkout" || at >= call.dashes) step.touch(Access::edit, path);
  }
}

void judge_git_push(Step& step, const Invocation& call) {
  if (call.has(Role::dry) || call.wants_help) return;
  for (const Field* refspec : call.operands) {
    if (refspec->text.starts_with('+'))
      step.endanger(call.program.consequence, {&call.verb, refspec});
  }
}

}  // namespace autogate::policy::shell
