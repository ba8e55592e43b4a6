#include "policy/shell/walker.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "policy/shell/expansion.hpp"
#include "policy/shell/step.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::size_t longest_command = std::size_t{1} << 19;
constexpr std::size_t work_budget = std::size_t{1} << 22;
constexpr std::size_t cost_of_command = 256;
constexpr int deepest_walk = 96;

bool calls(const Command& command, std::string_view program) {
  return command.kind == Command::Kind::simple && !command.words.empty() &&
         spelling(command.words[0]) == program;
}

bool pipes_into_itself(const Command& body, std::string_view function) {
  if (body.kind == Command::Kind::pipeline && calls(body.children[0], function) &&
      calls(body.children[1], function)) {
    return true;
  }
  return std::ranges::any_of(
      body.children, [&](const Command& child) { return pipes_into_itself(child, function); });
}

void append_word(std::string& line, const Word& word) {
  if (!line.empty()) line += ' ';
  for (const Piece& piece : word) line += piece.text;
}

std::string written_form(const Command& command) {
  std::string line;
  for (const Assignment& assignment : command.assignments) {
    if (!line.empty()) line += ' ';
    line.append(assignment.name).append("=").append(spelling(assignment.value));
  }
  for (const Word& word : command.words) append_word(line, word);
  return line;
}

}  // namespace

Analysis analyse(std::string_view command, const std::optional<std::string>& directory,
                 const Places& places, const FileSystem& files) {
  Walker walker(places, files);
  const bool too_long = command.size() > longest_command;
  // Only whole lines: the start of a path is another path.
  if (too_long) command = command.substr(0, command.rfind('\n', longest_command) + 1);
  State state;
  if (directory) state.move_to({*directory});
  walker.walk(command, state, {});
  if (too_long) walker.abandon();
  return std::move(walker.analysis);
}

bool Walker::spend(std::size_t cost) {
  spent_ += cost;
  if (spent_ > work_budget) abandon();
  return spent_ <= work_budget;
}

void Walker::abandon() {
  analysis.understood = false;
  analysis.abandoned = true;
}

Outcome Walker::walk(std::string_view source, const State& state, const Stream& input) {
  if (!spend(source.size())) return {state, state};
  const Script script = parse(source);
  require(script.understood);
  if (script.abandoned) abandon();
  return walk(script.root, state, input);
}

Outcome Walker::walk(const Command& command, const State& state, const Stream& input) {
  if (depth_ >= deepest_walk || !spend(cost_of_command)) {
    abandon();
    return {state, state};
  }
  ++depth_;
  Outcome outcome = command.kind == Command::Kind::simple ? simple(command, state, input)
                    : command.redirections.empty()        ? compound(command, state, input)
                                                          : redirected(command, state, input);
  --depth_;
  return outcome;
}

Outcome Walker::simple(const Command& command, const State& state, const Stream& input) {
  Step step(*this, state, input);
  step.part.written = written_form(command);
  std::vector<Field> words;
  words.reserve(command.words.size());
  for (const Word& word : command.words) {
    if (spend(0)) expand(step, word, words);
  }
  step.redirect(command.redirections);
  for (const Assignment& assignment : command.assignments) {
    Field value = expand_whole(step, assignment.value);
    if (words.empty()) {
      step.assign(assignment.name, std::move(value));
    } else {
      step.require(is_harmless_export(assignment.name, value));
      step.notice_own_state(value);
    }
  }
  if (words.empty()) {
    step.may_fail = !step.part.literal;
    // Shells differ on whether a failed redirection keeps the assignments from happening.
    step.require(command.redirections.empty() || command.assignments.empty());
  }
  step.run(words);
  step.may_fail |= !command.redirections.empty();
  for (const Field& word : words) step.notice_own_state(word);
  return std::move(step).finish();
}

Outcome Walker::redirected(const Command& command, const State& state, const Stream& input) {
  Step step(*this, state, input);
  step.redirect(command.redirections);
  const std::size_t first = analysis.parts.size();
  const Outcome inner = compound(command, state, step.input());
  if (analysis.parts.size() == first) analysis.parts.push_back({.read_only = true});
  absorb(analysis.parts.back(), std::move(step.part));
  return {inner.success, inner.failure.merged(state)};
}

Outcome Walker::compound(const Command& command, const State& state, const Stream& input) {
  using Kind = Command::Kind;
  if (command.kind == Kind::sequence) return sequence(command, state, input);
  if (command.kind == Kind::pipeline) return pipeline(command, state, input);
  // What one command leaves of a list of paths is no longer that list.
  const Stream shared{.text = input.text};
  if (input.text) spend(input.text->size());
  if (command.kind == Kind::conditional) return conditional(command, state, shared);
  if (command.kind == Kind::for_each) return for_each(command, state, shared);
  if (command.kind == Kind::repetition) return repetition(command, state, shared);
  if (command.kind == Kind::function) return function(command, state);
  Outcome inner = walk(command.children[0], state, input);
  if (command.kind == Kind::negation) return {inner.failure, inner.success};
  return {state, state, std::move(inner.output)};
}

Outcome Walker::sequence(const Command& command, const State& state, const Stream& input) {
  if (command.children.size() == 1) return walk(command.children[0], state, input);
  if (input.text) spend(input.text->size());
  const Stream shared{.text = input.text};
  Outcome sofar{state, state};
  for (const Command& child : command.children) {
    if (child.link == Command::Link::on_success) {
      const Outcome next = walk(child, sofar.success, shared);
      sofar = {next.success, next.failure.merged(sofar.failure)};
    } else if (child.link == Command::Link::on_failure) {
      const Outcome next = walk(child, sofar.failure, shared);
      sofar = {sofar.success.merged(next.success), next.failure};
    } else {
      sofar = walk(child, sofar.either(), shared);
    }
  }
  sofar.output = {};
  return sofar;
}

Outcome Walker::pipeline(const Command& command, const State& state, const Stream& input) {
  Outcome last = walk(command.children[0], state, input);
  for (const Command& child : std::span(command.children).subspan(1)) {
    last.output.piped = true;
    last = walk(child, state, last.output);
  }
  // Zsh runs the last command in the shell itself.
  const State after = state.merged(last.either());
  return {after, after, std::move(last.output)};
}

Outcome Walker::conditional(const Command& command, State state, const Stream& input) {
  State after = state.unreachable();
  bool taken = false;
  const auto add = [&](const State& end) {
    after = std::exchange(taken, true) ? after.merged(end) : end;
  };
  std::span<const Command> rest = command.children;
  for (; rest.size() >= 2; rest = rest.subspan(2)) {
    const Outcome condition = walk(rest[0], state, input);
    add(walk(rest[1], condition.success, input).either());
    state = condition.failure;
  }
  add(rest.empty() ? state : walk(rest[0], state, input).either());
  return {after, after};
}

void Walker::leave_round(const State& state) {
  left_round_ = left_round_ ? left_round_->merged(state) : state;
}

State Walker::round(const Command& body, const State& entry, const Stream& input,
                    std::optional<State>& left_early) {
  std::optional<State> outer = std::exchange(left_round_, std::nullopt);
  State end = walk(body, entry, input).either();
  const std::optional<State> left = std::exchange(left_round_, std::move(outer));
  if (!left) return end;
  left_early = left_early ? left_early->merged(*left) : *left;
  return end.merged(*left);
}

Outcome Walker::for_each(const Command& command, State state, const Stream& input) {
  const std::string& name = command.assignments[0].name;
  Step head(*this, state, input);
  head.part.written = "for " + name + " in";
  std::vector<Field> values;
  for (const Word& word : command.words) {
    append_word(head.part.written, word);
    expand(head, word, values);
  }
  head.require(is_private_variable(name));
  std::move(head).finish();

  // Only literal values come for certain, and in the order in which we go through them.
  const bool ordered = std::ranges::all_of(
      values, [](const Field& value) { return value.known() && value.glob.empty(); });
  if (values.empty()) values.push_back({.value = Field::Value::text});
  std::optional<State> left_early;
  for (Field& value : values) {
    const bool certain = ordered && value.known();
    const bool is_last = &value == &values.back();
    State entry = state;
    if (!spend(cost_of_command) || !entry.assign(name, std::move(value))) {
      abandon();
      break;
    }
    const State end = round(command.children[0], entry, input, left_early);
    if (certain) {
      state = end;
      continue;
    }
    require(entry.holds_in(end));
    // Going on from `state`, each round sees only what does not depend on the rounds before it.
    if (is_last) state = state.merged(end);
  }
  if (left_early) state = state.merged(*left_early);
  return {state, state};
}

Outcome Walker::repetition(const Command& command, const State& state, const Stream& input) {
  const std::vector<Command>& test = command.children[0].children;
  // Any other condition may hold for ever.
  if (test.size() != 1 || !calls(test[0], "read")) analysis.parts.push_back({.written = "while"});
  const Outcome condition = walk(command.children[0], state, input);
  std::optional<State> left_early;
  const State end = round(command.children[1], condition.success, input, left_early);
  require(condition.success.holds_in(end) && state.directories() == end.directories());
  const State after = condition.either().merged(end);
  return {after, after};
}

Outcome Walker::function(const Command& command, const State& state) {
  const std::string name = spelling(command.words[0]);
  if (pipes_into_itself(command.children[0], name)) {
    analysis.parts.push_back({.written = name,
                              .danger = Danger{"a fork bomb would bring the machine down"},
                              .dangerous_words = {name}});
  }
  walk(command.children[0], state, {});
  return {state, state};
}

}  // namespace autogate::policy::shell
