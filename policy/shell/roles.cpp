#include "policy/shell/roles.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "policy/path.hpp"
#include "policy/shell/braces.hpp"
#include "policy/shell/guard.hpp"

namespace autogate::policy::shell {
namespace {

using Access = Effect::Access;
using Reach = Effect::Reach;

constexpr std::size_t cost_of_source = 64;

/// The `operands` column of an entry.
class OperandRoles {
 public:
  explicit OperandRoles(const Invocation& call) : given_(call.operands.size()) {
    for (std::string_view names = call.program.operands; !names.empty();) {
      std::string_view name = take_until(names, ' ');
      const bool repeats = name.ends_with("...");
      const Role role = role_named(take_until(name, '.'));
      const bool given_by_option =
          role == Role::pattern
              ? call.has(role) || call.has(Role::pattern_file) || call.has(Role::list)
              : role == Role::destination && call.has(role);
      if (given_by_option) continue;
      if (repeats) repeating_ = count_;
      roles_.at(count_++) = role;
    }
  }

  [[nodiscard]] bool repeats_at(std::size_t index) const { return place_of(index) == repeating_; }
  [[nodiscard]] bool repeats(Role role) const {
    return repeating_ != nowhere && roles_.at(repeating_) == role;
  }
  [[nodiscard]] std::optional<Role> at(std::size_t index) const {
    const std::size_t place = place_of(index);
    return place < count_ ? std::optional(roles_.at(place)) : std::nullopt;
  }

 private:
  [[nodiscard]] std::size_t place_of(std::size_t index) const {
    if (repeating_ == nowhere || index <= repeating_) return index;
    const std::size_t from_end = given_ - index;
    return from_end < count_ - repeating_ ? count_ - from_end : repeating_;
  }

  std::array<Role, 4> roles_{};
  std::size_t count_ = 0;
  std::size_t repeating_ = nowhere;
  std::size_t given_;
};

void read_file(Step& step, const Invocation& call, const Field& path) {
  if (path.known() && path.text == "-") return;
  step.touch(call.has(Role::list) ? Access::list : Access::read, path, call.scope);
  if (call.has(Role::in_place)) step.touch(Access::edit, path);
}

/// A destination that is a directory takes each source under its own name.
void write_destination(Step& step, const Invocation& call, const Field& destination) {
  step.touch(Access::write, destination);
  if (!step.walker.spend(call.arguments.size() * cost_of_source)) return;
  if (call.has("--delete")) guard_removal(step, destination, true);
  if (!destination.known() || destination.text == "/dev/null") return;
  for (const Field* source : call.operands) {
    if (source == &destination) continue;
    const std::string normal = normal_path(source->text);
    step.touch(Access::write,
               {.text = path_from(destination.text, last_name(normal)),
                .value = source->known() ? Field::Value::known : Field::Value::text},
               {call.scope.reach});
  }
}

void upload(Step& step, const Field& data) {
  const auto at = data.text.find('@');
  if (at == nowhere || (at > 0 && data.text[at - 1] != '=')) return;
  const std::string path = data.text.substr(at + 1, data.text.find(';', at) - at - 1);
  if (path != "-") step.touch(Access::read, {.text = path, .value = data.value});
}

void apply_role(Step& step, Invocation& call, Role role, const Field& word) {
  const bool recursive = call.scope.reach != Reach::itself;
  switch (role) {
    case Role::pattern:
      return call.patterns.push_back(&word);
    case Role::pattern_file:
    case Role::named_file:
      return step.touch(Access::read, word);
    case Role::list:
      return step.touch(Access::list, word);
    case Role::read:
      return read_file(step, call, word);
    case Role::write:
      return word.text == "-" ? step.doubt() : step.touch(Access::write, word);
    case Role::alter:
      if (recursive) guard_altering(step, word);
      [[fallthrough]];
    case Role::edit:
      return step.touch(Access::edit, word, call.scope);
    case Role::move:
      step.touch(Access::read, word, call.scope);
      if (!call.wants_help) guard_moving(step, word);
      return step.touch(Access::edit, word, call.scope);
    case Role::remove:
      if (!call.wants_help) guard_removal(step, word, recursive);
      return step.touch(Access::edit, word, call.scope);
    case Role::destination:
      return call.has(Role::dry) ? void() : write_destination(step, call, word);
    case Role::fetch:
      return step.fetch(word);
    case Role::upload:
      return upload(step, word);
    case Role::directory:
      return step.work_in(word);
    case Role::line:
      return step.run_line(word.text);
    case Role::remote_line:
      return step.run_line(word.text, Step::Site::elsewhere);
    case Role::opaque:
      return step.doubt();
    case Role::sql:
      return guard_sql(step, word, call.program.dialect);
    default:
      return;
  }
}

/// Narrows a tree to some of its files, where every version of the program would.
void read_name_filters(Invocation& call) {
  bool takes_all = false;
  for (const Option& option : call.options) {
    if (!option.value) continue;
    const std::string& glob = option.value->text;
    if (option.role == Role::skip && option.value->known() && !has_any_of(glob, "{/\\")) {
      call.scope.skipped_directories.push_back(glob);
    }
    // After a first `--exclude`, grep takes whatever no glob speaks of.
    takes_all |= option.role == Role::exclude && call.scope.names.empty();
    if (option.role != Role::include) continue;
    if (glob.starts_with('!') && call.program.reach == Reach::visible_tree) continue;
    const auto choices = expand_braces(glob);
    takes_all |= !choices || !option.value->known() || has_any_of(glob, "\\ ");
    for (const std::string& choice : choices.value_or(std::vector<std::string>())) {
      call.scope.names.emplace_back(last_name(choice));
      takes_all |= call.scope.names.back().empty();
    }
  }
  if (!takes_all) return;
  call.scope.names.clear();
  call.scope.reach = std::max(call.scope.reach, Reach::whole_tree);
}

void pass_lines_through(Step& step, const Invocation& call) {
  const std::shared_ptr<const Found>& found = step.input().found;
  if (!found || found->separator != '\n' || !call.has_only(call.program.filters_with)) return;
  auto fewer = std::make_shared<Found>(*found);
  fewer->everything = false;
  step.output.found = std::move(fewer);
}

}  // namespace

void apply_options(Step& step, Invocation& call) {
  call.scope.reach = call.has(Role::links)    ? Reach::linked_tree
                     : call.has(Role::tree)   ? Reach::whole_tree
                     : call.has(Role::hidden) ? Reach::unignored_tree
                                              : call.program.reach;
  if (call.scope.reach != Reach::itself) read_name_filters(call);
  for (const Option& option : call.options) {
    if (option.role == Role::line) step.escape_allow_rules();
    if (option.value) apply_role(step, call, option.role, *option.value);
  }
}

void apply_operands(Step& step, Invocation& call) {
  const OperandRoles roles(call);
  bool has_path = false;
  bool has_certain_path = false;
  for (std::size_t index = 0; index < call.operands.size(); ++index) {
    const Field& word = *call.operands[index];
    const std::optional<Role> role = roles.at(index);
    if (!role) return step.doubt();
    if (role == Role::command || role == Role::remote || role == Role::line ||
        role == Role::remote_line) {
      Fields rest(&word, std::to_address(call.arguments.end()));
      if (word.text == "--") rest = rest.subspan(1);
      if (role == Role::command) return step.run(rest);
      if (role == Role::remote) return step.run_elsewhere(rest);
      return apply_role(step, call, *role, {.text = joined(rest)});
    }
    // What is unknown may be an option, and what may be several words shifts the roles.
    const bool is_single = word.value <= Field::Value::inert && !word.splits && !word.matched;
    if (role == Role::judged && call.program.style == Program::Style::ordered) continue;
    step.require(is_single || (roles.repeats_at(index) && word.value <= Field::Value::found));
    has_path |= role == Role::read || role == Role::list;
    has_certain_path |= has_path && word.known();
    apply_role(step, call, *role, word);
  }
  const bool searches_here = call.scope.reach != Reach::itself && roles.repeats(Role::read) &&
                             !(call.program.reach == Reach::visible_tree && step.input().piped &&
                               !call.has(Role::list) && !call.has(Role::pattern_file));
  if (!has_certain_path && (searches_here || roles.repeats(Role::list))) {
    apply_role(step, call, searches_here ? Role::read : Role::list, {.text = "."});
  } else if (!has_path && !call.program.filters_with.empty()) {
    pass_lines_through(step, call);
  }
  if (!call.program.dialect.empty() && step.input().text) {
    guard_sql(step, {.text = *step.input().text}, call.program.dialect);
  }
}

}  // namespace autogate::policy::shell
