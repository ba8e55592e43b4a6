#include "policy/shell/step.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "policy/path.hpp"
#include "policy/shell/expansion.hpp"
#include "policy/shell/globs.hpp"
#include "policy/shell/guard.hpp"
#include "policy/shell/programs.hpp"
#include "policy/shell/vocabulary.hpp"
#include "policy/text.hpp"

namespace autogate::policy::shell {
namespace {

using Access = Effect::Access;
using Reach = Effect::Reach;

constexpr int most_wrappers = 16;
constexpr std::size_t cost_of_effect = 64;
constexpr std::size_t longest_quotation = 120;

bool is_harmless_device(std::string_view path, Access access) {
  if (!path.starts_with("/dev/") || access == Access::edit) return false;
  return is_listed(path.substr(5), access == Access::write
                                       ? "null stdout stderr"
                                       : "null stdin zero random urandom fd/63");
}

/// Of `$(which rm)`, we take it that it is `rm`.
std::string_view program_path(const Field& word) {
  std::string_view text = word.text;
  if (word.known() || !has_listed_text(text, "which command type") ||
      !is_one_of(text.back(), ")`")) {
    return text;
  }
  text.remove_suffix(1);
  return text.substr(text.rfind(' ') + 1);
}

template <typename Value>
void move_to_end(std::vector<Value>& from, std::vector<Value>& to) {
  std::ranges::move(from, std::back_inserter(to));
}

}  // namespace

void absorb(Part& outer, Part inner) {
  outer.read_only &= inner.read_only;
  outer.literal &= inner.literal;
  outer.redirects_to_file |= inner.redirects_to_file;
  if (!inner.written.empty()) outer.unwrapped.push_back(std::move(inner.written));
  move_to_end(inner.unwrapped, outer.unwrapped);
  move_to_end(inner.effects, outer.effects);
  move_to_end(inner.may_write, outer.may_write);
  move_to_end(inner.dangerous_words, outer.dangerous_words);
  if (inner.danger && (!outer.danger || inner.danger->own_controls)) outer.danger = inner.danger;
}

void Step::run(Fields command) {
  if (command.empty()) return;
  if (programs_ >= most_wrappers) {
    doubt();
    return walker.abandon();
  }
  const std::string_view path = program_path(command[0]);
  const std::string_view directory = path.substr(0, path.size() - last_name(path).size());
  require(command[0].known() && command[0].glob.empty() &&
          (directory.empty() || is_listed(directory, "/bin/ /usr/bin/")));
  std::string line = joined(command);
  if (!walker.spend(line.size())) return doubt();
  if (last_name(path).size() != command[0].text.size()) {
    spell(std::string(last_name(path)) + line.substr(command[0].text.size()));
  }
  spell(std::move(line));

  const Fields outer_words = std::exchange(words, command);
  const std::string_view outer_name = std::exchange(name, last_name(path));
  ++programs_;
  judge_program(*this);
  --programs_;
  // A wrapper may fail before it has run anything.
  output.exact &= programs_ == 0;
  words = outer_words;
  name = outer_name;
}

void Step::run_elsewhere(Fields command) {
  doubt();
  if (!walker.spend(joined(command).size())) return;
  const std::size_t first = walker.analysis.parts.size();
  const State unknown;
  Step remote(walker, unknown, input());
  remote.programs_ = programs_;
  remote.run(command);
  std::move(remote).finish();
  absorb_parts(first, Site::elsewhere);
}

void Step::run_line(std::string_view line, Site site) {
  doubt();
  const std::size_t first = walker.analysis.parts.size();
  // A rule that spells this part needs no more understanding of its text than of any argument.
  const bool understood = walker.analysis.understood;
  State entry = site == Site::here ? state : State();
  const State end = walker.walk(line, entry, {}).either();
  if (name == "eval") after = end;
  walker.analysis.understood = understood && !walker.analysis.abandoned;
  absorb_parts(first, site);
}

void Step::absorb_parts(std::size_t first, Site site) {
  std::vector<Part>& parts = walker.analysis.parts;
  for (Part& inner : std::span(parts).subspan(first)) {
    if (site == Site::elsewhere) {
      inner.effects.clear();
      inner.may_write.clear();
      inner.redirects_to_file = false;
    }
    absorb(part, std::move(inner));
  }
  parts.resize(first);
}

void Step::redirect(const std::vector<Redirection>& redirections) {
  for (const Redirection& redirection : redirections) {
    if (redirection.kind != Redirection::Kind::here) {
      redirect_file(redirection);
      continue;
    }
    // The text is data: it bears on no rule that spells the command.
    const bool literal = part.literal;
    Field text = expand_whole(*this, *redirection.target);
    part.literal = literal;
    close_input();
    redirected_input_ = {.text = std::move(text.text), .exact = text.known(), .piped = true};
  }
}

void Step::redirect_file(const Redirection& redirection) {
  std::vector<Field> targets;
  expand(*this, *redirection.target, targets);
  require(targets.size() == 1 && targets[0].known());
  const bool reads = redirection.kind == Redirection::Kind::input;
  if (reads) close_input();
  may_not_start_ |= reads;
  for (const Field& target : targets) {
    std::string_view path = target.text;
    output_diverted_ |= !reads && !(redirection.of_errors && path == "/dev/null");
    if (redirection.kind == Redirection::Kind::duplicate && (is_number(path) || path == "-")) {
      require(is_listed(path, "1 2 -"));
    } else if (starts_with_listed(path, "/dev/tcp/ /dev/udp/")) {
      path.remove_prefix(std::string_view("/dev/tcp/").size());
      fetch({.text = "tcp://" + std::string(take_until(path, '/')), .value = target.value});
      part.redirects_to_file |= !reads;
    } else {
      touch(reads ? Access::read : Access::write, target);
      part.redirects_to_file |= !reads && !is_harmless_device(path, Access::write);
    }
  }
}

void Step::close_input() {
  redirected_input_ = {};
  input_ = &redirected_input_;
}

void Step::assign(const std::string& variable, Field value) {
  require(is_private_variable(variable) || is_harmless_export(variable, value));
  notice_own_state(value);
  if (!state.assign(variable, std::move(value))) walker.abandon();
  after = state;
}

std::vector<std::string> Step::directories_at(const Field& target) const {
  if (!target.known()) return {};
  std::vector<std::string> reached;
  for (std::string& path : absolute_paths(state, target.text)) {
    reached.push_back(normal_path(path));
    // `cd` drops `..` with the name before it, where the kernel would follow a link first.
    if (has_text(path, "..") &&
        walker.files.resolve(path) != walker.files.resolve(reached.back())) {
      reached.push_back(std::move(path));
    }
  }
  return reached;
}

void Step::work_in(const Field& directory) {
  touch(Access::list, directory);
  require(directory.known() && !directory.matched);
  state.move_to(directories_at(directory));
}

Outcome Step::finish() && {
  if (output_diverted_) output = {.text = std::move(output.text)};
  output.exact &= !may_not_start_;
  walker.analysis.parts.push_back(std::move(part));
  const State& success = after ? *after : before_;
  if (!may_fail) return {success, success.unreachable(), std::move(output)};
  // A command that fails has not changed directory, but may have set its variables.
  const bool moved = after && after->directories() != before_.directories();
  return {success, moved ? before_ : success.merged(before_), std::move(output)};
}

void Step::add_effect(Effect effect) {
  if (!walker.spend(cost_of_effect + effect.target.size())) return doubt();
  require(effect.known && (effect.access == Access::read || effect.access == Access::list));
  part.effects.push_back(std::move(effect));
}

void Step::touch(Access access, const Field& path, const Scope& scope) {
  if (!walker.spend(1)) return doubt();
  const Reach reach = scope.reach;
  if (path.found) return touch_found(access, path, reach);
  // The input may be a directory that was opened with `<`.
  const bool descends_input = reach != Reach::itself && path.text == "/dev/stdin";
  if (path.known() && is_harmless_device(path.text, access) && !descends_input) return;
  std::vector<std::string> targets;
  if (path.known()) targets = absolute_paths(state, path.text);
  if (targets.empty()) {
    return add_effect({.access = access, .target = path.text, .known = false, .reach = reach});
  }
  if (access == Access::write) guard_overwriting(*this, path);
  for (std::string& target : targets) {
    for (const std::string& pattern : scope.names) {
      add_effect({.access = access, .target = path_from(target, pattern), .is_glob = true});
    }
    for (const std::string& skipped : scope.skipped_directories) {
      walker.spend(cost_of_effect + skipped.size());
    }
    if (!walker.spend(0)) return doubt();
    add_effect(
        {access, std::move(target), true, false, reach, scope.names, scope.skipped_directories});
  }
  if (!path.glob.empty()) touch_glob(access, path.glob, reach);
}

void Step::touch_glob(Access access, std::string_view pattern, Reach reach) {
  std::vector<std::string> targets = absolute_paths(state, pattern);
  if (targets.empty())
    add_effect({.access = access, .target = std::string(pattern), .known = false});
  for (std::string& target : targets) {
    add_effect({.access = access, .target = std::move(target), .is_glob = true, .reach = reach});
  }
}

void Step::touch_found(Access access, const Field& paths, Reach reach) {
  const Found& found = *paths.found;
  require(found.directories == state.directories());
  // A program that goes down from the directories found passes by the tests that found them.
  const bool descends = reach != Reach::itself;
  for (const std::string& root : found.roots) {
    const Field tree{.text = root};
    if (descends) {
      touch(access, tree, {std::max(reach, Reach::whole_tree)});
    } else {
      touch(access, tree, {found.reach, found.names});
    }
    if (!part.read_only) continue;
    const Survey survey = survey_tree(walker, absolute_paths(state, root), found, paths.splits);
    require(survey.names_are_plain);
    for (const std::string& link : survey.links) touch(access, {.text = link}, {reach});
  }
}

void Step::fetch(const Field& url) {
  const bool has_scheme = has_text(url.text, "://");
  add_effect({.access = Access::fetch,
              .target = has_scheme || !url.known() ? url.text : "http://" + url.text,
              .known = url.known()});
}

void Step::notice_own_state(const Field& word) {
  const auto is_own = [this](const std::string& path) {
    return std::ranges::any_of(walker.places.own_state,
                               [&](const std::string& own) { return is_within(own, path); });
  };
  // A read-only program reveals nothing but its effects, which are judged in full.
  const bool may_name_it =
      !part.read_only || std::ranges::any_of(walker.places.own_state, [&](const std::string& own) {
        return word.text.starts_with(own);
      });
  if (!may_name_it || walker.places.own_state.empty()) return;
  std::string_view text = word.text;
  // The path may follow a prefix, as in `--file=PATH`, `-fPATH`, `@PATH` or `file:PATH`.
  const auto start = text.find_first_of("=@:");
  const std::size_t flag = text.starts_with('-') && text.size() > 2 ? 2 : 0;
  for (const std::string_view path : {text.substr(flag), text.substr(start + 1)}) {
    std::string full = likely_path(path);
    if (path.starts_with("~/"))
      full = normal_path(walker.places.home + std::string(path.substr(1)));
    if (full.empty() || !is_own(full)) continue;
    return add_effect({.target = std::move(full)});
  }
}

void Step::suspect_words(Fields suspects) {
  const auto suspect = [this](std::string_view text) {
    while (!text.empty() && walker.spend(1)) {
      const std::string_view token = text.substr(0, text.find_first_of(" \t\n'\"`()=,;<>|"));
      text.remove_prefix(std::min(text.size(), token.size() + 1));
      if (token.empty()) continue;
      if (token.starts_with('/') || token.starts_with("~/"))
        notice_own_state({.text = std::string(token)});
      std::string path = likely_path(token);
      if (!walker.spend(path.size() / 4)) return;
      part.may_write.push_back(path.empty() ? "/" + std::string(token) : std::move(path));
    }
  };
  for (const Field& word : suspects) suspect(word.text);
  if (input().text) suspect(*input().text);
}

void Step::endanger(std::string_view consequence, std::initializer_list<const Field*> because) {
  doubt();
  for (const Field* word : because) {
    if (word != nullptr) {
      part.dangerous_words.push_back(word->written.empty() ? word->text : word->written);
    }
  }
  const bool own_controls = consequence == works_own_controls;
  if (part.danger && (part.danger->own_controls || !own_controls)) return;
  const std::string command = words.empty() ? part.written : joined(words);
  part.danger = Danger{"`" + shorten(command, longest_quotation) + "` " + std::string(consequence),
                       own_controls};
}

void Step::spell(std::string spelling) {
  if (spelling != part.written) part.unwrapped.push_back(std::move(spelling));
}

bool Step::is_in_workspace(std::string_view path) const {
  const std::string full = likely_path(path);
  return std::ranges::any_of(walker.places.workspace,
                             [&](const std::string& root) { return is_within(root, full); });
}

std::string Step::likely_path(std::string_view path) const {
  if (path.starts_with('/')) return normal_path(path);
  if (path.empty() || state.directories().empty()) return "";
  return normal_path(path_from(state.directories()[0], path));
}

}  // namespace autogate::policy::shell
