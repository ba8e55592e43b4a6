#include <algorithm>
#include <memory>
#include <utility>

#include "policy/shell/judges/judges.hpp"
#include "policy/text.hpp"

namespace autogate::policy::shell {
namespace {

/// What xargs makes of its input.
std::vector<Field> items_of_input(Step& step, const Invocation& call) {
  const Stream& input = step.input();
  const bool by_null = call.has("-0 --null");
  const Option* delimiter = call.find("-d --delimiter");
  const bool by_line = delimiter != nullptr && delimiter->value &&
                       (delimiter->value->text == "\\n" || delimiter->value->text == "\n");
  if (input.found && !call.has("-a --arg-file") && (input.found->separator == '\0') == by_null &&
      (delimiter == nullptr || (by_line && !by_null))) {
    return {{.text = "{}",
             .value = Field::Value::found,
             .splits = !by_null && !by_line,
             .found = input.found}};
  }
  std::vector<Field> items;
  if (input.text && input.exact && step.walker.spend(input.text->size() * 64)) {
    // Near enough for the guard and for rules, though xargs has quotes of its own.
    for (const std::string_view item : split(trim(*input.text), ' '))
      items.push_back({.text = std::string(item)});
    step.doubt();
  }
  if (items.empty()) items.push_back({.text = "{}", .value = Field::Value::text, .splits = true});
  return items;
}

}  // namespace

void judge_shell(Step& step, const Invocation& call) {
  const bool has_script = call.has("-c") && !call.rest.empty();
  if (!has_script) {
    step.doubt();
    if (call.rest.empty() || call.has("-s") || is_listed(call.rest[0].text, "- /dev/stdin")) {
      judge_input_as_script(step, call);
    }
    return;
  }
  const Field& script = call.rest[0];
  if (!script.known() || script.matched || script.text.starts_with('+')) {
    return step.run_line(script.text);
  }
  for (const Option& option : call.options) {
    step.require(!option.value || is_listed(option.value->text, "pipefail errexit nounset"));
  }
  State entry = step.state;
  entry.forget_variables();
  const Fields parameters = call.rest.subspan(1);
  bool in_place = true;
  for (std::size_t at = 0; at < parameters.size() && in_place; ++at) {
    in_place = entry.assign(std::to_string(at), parameters[at]) && parameters[at].known() &&
               !parameters[at].matched;
  }
  if (parameters.size() == 2) step.require(entry.assign("@", parameters[1]));
  const Stream input{.text = step.input().text};
  if (!step.walker.spend(input.text ? input.text->size() : 0)) return;
  step.output = step.walker.walk(script.text, entry, input).output;
  step.output.exact = false;
}

void judge_input_as_script(Step& step, const Invocation& /*call*/) {
  if (step.input().text) step.run_line(*step.input().text);
}

void judge_remote_input(Step& step, const Invocation& call) {
  const bool to_shell = call.rest.size() == 1 ||
                        (call.rest.size() > 1 && starts_with_listed(call.rest[1].text, "sh bash"));
  if (to_shell && step.input().text) step.run_line(*step.input().text, Step::Site::elsewhere);
}

void judge_switch_user(Step& step, const Invocation& call) {
  if (call.has(Role::line)) return;
  if (call.has("-u --user")) return judge_after_dashes(step, call);
  judge_input_as_script(step, call);
}

void judge_flock(Step& step, const Invocation& call) {
  if (call.rest.size() > 2 && is_listed(call.rest[1].text, "-c --command")) {
    step.run_line(call.rest[2].text);
  } else if (!call.rest.empty()) {
    step.run(call.rest.subspan(1));
  }
}

void judge_after_dashes(Step& step, const Invocation& call) {
  if (call.dashes >= call.operands.size()) return;
  step.run_elsewhere({call.operands[call.dashes], std::to_address(call.arguments.end())});
}

void judge_env(Step& step, const Invocation& call) {
  Fields rest = call.rest;
  if (!rest.empty() && rest[0].text == "-") rest = rest.subspan(1);
  for (; !rest.empty() && has_text(rest[0].text, "="); rest = rest.subspan(1)) {
    std::string_view value = rest[0].text;
    const std::string_view name = take_until(value, '=');
    step.require(is_harmless_export(name, {.text = std::string(value), .value = rest[0].value}) &&
                 !rest[0].matched);
  }
  // Alone, it prints the environment.
  step.require(!rest.empty());
  if (rest.empty() && call.has("-i -s")) judge_input_as_script(step, call);
  step.run(rest);
}

void judge_command(Step& step, const Invocation& call) {
  if (!call.has("-v -V")) step.run(call.rest);
}

void judge_xargs(Step& step, const Invocation& call) {
  const std::vector<Field> items = items_of_input(step, call);
  std::vector<Field> command(call.rest.begin(), call.rest.end());
  if (command.empty()) command.push_back({.text = "echo"});
  const Option* replacing = call.find("-I -i --replace");
  if (replacing == nullptr) {
    command.insert(command.end(), items.begin(), items.end());
  } else {
    const std::string mark = replacing->value ? replacing->value->text : "{}";
    // A later `-n` or `-L` turns the replacing off again.
    step.require(!mark.empty() && (!replacing->value || replacing->value->known()) &&
                 !call.has("-n -L --max-args"));
    for (Field& word : command) {
      if (!step.walker.spend(items[0].text.size() + mark.size())) return;
      if (word.text == mark) {
        word = items[0];
      } else if (has_text(word.text, mark)) {
        word = {.text = word.text, .value = Field::Value::text};
      }
    }
  }
  step.close_input();
  step.part.literal &= std::ranges::all_of(command, &Field::known);
  step.run(command);
  step.output = {};
}

void judge_parallel(Step& step, const Invocation& call) {
  const auto mark = std::ranges::find(call.rest, ":::", &Field::text);
  std::string line = joined({call.rest.begin(), mark});
  if (mark == call.rest.end())
    return step.run_line(line.empty() ? step.input().text.value_or("") : line);
  const auto slot = line.find("{}");
  for (const Field& item : Fields(mark + 1, call.rest.end())) {
    if (!step.walker.spend(line.size())) return;
    step.run_line(slot == nowhere ? line + " " + item.text
                                  : std::string(line).replace(slot, 2, item.text));
  }
}

/// Such programs take a command line as one word or as the last few, after options of their own.
void judge_each_as_line(Step& step, const Invocation& call) {
  for (const Field* operand : call.operands) {
    if (has_text(operand->text, " ")) step.run_line(operand->text);
  }
  if (!call.rest.empty() && !has_text(call.rest[0].text, " ")) step.run(call.rest);
}

}  // namespace autogate::policy::shell
