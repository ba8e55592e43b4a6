#include <algorithm>
#include <utility>

#include "policy/shell/judges/judges.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::string_view file_tests = "-e -f -d -r -w -x -s -L -h -p -S -b -c -O -G";
constexpr std::string_view number_tests = "-eq -ne -lt -le -gt -ge";

bool all_known(Fields words) {
  return std::ranges::all_of(words,
                             [](const Field& word) { return word.known() && !word.matched; });
}

/// Near enough to what `printf` and `echo -e` print for the guard to read.
std::string with_line_breaks(std::string text) {
  for (std::size_t at = 0; (at = text.find("\\n", at)) != nowhere;) text.replace(at, 2, " \n");
  return text;
}

/// In bash, `%n` assigns to the variable that an argument names.
bool assigns_count(std::string_view format) {
  for (auto at = format.find('%'); at != nowhere; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("#'-+ 0123456789.*hjlLtz", at + 1);
    if (at == nowhere) return false;
    if (format[at] == 'n') return true;
  }
  return false;
}

}  // namespace

void judge_cd(Step& step, const Invocation& call) {
  const Field home{.text = step.walker.places.home};
  const Field& target = call.operands.empty() ? home : *call.operands[0];
  // A shell that outlives the call would start the next one there.
  step.work_in(target);
  const bool from_history = target.text.empty() || is_one_of(target.text[0], "-+") ||
                            (call.operands.empty() && step.name == "pushd");
  if (from_history) step.state.move_to({});
  step.require(step.is_direct() && !from_history);
  step.after = step.state;
}

void judge_popd(Step& step, const Invocation& /*call*/) {
  step.state.move_to({});
  step.after = step.state;
}

void judge_pwd(Step& step, const Invocation& call) {
  if (step.state.directories().size() != 1 || !call.arguments.empty()) return;
  step.output = {.text = step.state.directories()[0], .exact = true};
}

void judge_echo(Step& step, const Invocation& call) {
  Fields words = call.arguments;
  const bool has_flags = !words.empty() && words[0].text.starts_with('-');
  if (has_flags && is_listed(words[0].text, "-e -n -en -ne")) words = words.subspan(1);
  std::string text = joined(words);
  const bool exact = !has_flags && all_known(words) && !has_text(text, "\\");
  step.output = {.text = with_line_breaks(std::move(text)), .exact = exact};
}

void judge_printf(Step& step, const Invocation& call) {
  Fields words = call.arguments;
  if (!words.empty() && words[0].text == "--") words = words.subspan(1);
  if (words.empty()) return;
  const std::string& format = words[0].text;
  step.require(all_known(words.first(1)) && !format.starts_with("-v") && !assigns_count(format));
  // Zsh evaluates what it is to print as a number, subscripts included.
  for (const Field& word : words.subspan(1)) {
    step.require(!word.known() || !has_text(word.text, "[") || !has_any_of(word.text, "$`"));
  }
  step.output.text = with_line_breaks(format.starts_with("%s") ? joined(words.subspan(1)) : format);
}

void judge_test(Step& step, const Invocation& call) {
  Fields words = call.arguments;
  const bool evaluates = step.name == "[[";
  if (step.name != "test" && !words.empty()) words = words.first(words.size() - 1);
  // Elsewhere an unknown word could be the operator `-v`, which evaluates a subscript.
  const bool is_fixed =
      (words.size() == 2 && words[0].known() && is_listed(words[0].text, "-n -z")) ||
      (words.size() == 3 && words[1].known() &&
       (is_listed(words[1].text, "= == !=") || is_listed(words[1].text, number_tests)));
  for (std::size_t at = 0; at < words.size(); ++at) {
    const Field& word = words[at];
    const std::string_view before = at > 0 ? words[at - 1].text : std::string_view();
    const std::string_view next = at + 1 < words.size() ? words[at + 1].text : std::string_view();
    const bool is_inert = word.value == Field::Value::inert;
    if (is_listed(before, file_tests) || is_listed(before, "-nt -ot -ef") ||
        is_listed(next, "-nt -ot -ef")) {
      step.touch(Effect::Access::list, word);
    } else if (is_listed(before, "&& ||")) {
      // Dash has no `[[`, and would run this word.
      step.require(is_listed(word.text, file_tests) || is_listed(word.text, "-n -z"));
    } else if (evaluates && (is_listed(before, number_tests) || is_listed(next, number_tests))) {
      step.require(word.known() && is_number(word.text));
    } else if (!word.known()) {
      step.require(is_fixed && (evaluates || is_inert || !word.splits));
    } else if (word.text.size() == 2 && word.text[0] == '-') {
      step.require(is_listed(word.text, file_tests) || is_listed(word.text, "-n -z -o") ||
                   (word.text == "-a" && at > 1 && !evaluates) || is_digit(word.text[1]));
    }
  }
}

void judge_exit(Step& step, const Invocation& call) {
  step.require(step.is_direct() && call.arguments.size() <= 1);
  for (const Field& word : call.arguments) step.require(is_number(word.text) || word.text == "$?");
  if (!step.part.read_only) return;
  step.after = step.state.unreachable();
  step.may_fail = false;
}

void judge_jump(Step& step, const Invocation& /*call*/) { step.walker.leave_round(step.state); }

void judge_set(Step& step, const Invocation& call) {
  // Alone, it prints every variable.
  step.require(!call.options.empty());
  for (const Option& option : call.options) {
    step.require(!option.value || is_listed(option.value->text, "pipefail errexit nounset xtrace"));
  }
}

void judge_export(Step& step, const Invocation& call) {
  step.require(step.is_direct() && !call.arguments.empty());
  for (Field word : call.arguments) {
    const std::string name(leading_name(word.text));
    const bool assigns = is_name(name) && word.text.compare(name.size(), 1, "=") == 0;
    step.require(assigns && !word.splits && word.glob.empty());
    if (!assigns) continue;
    word.text.erase(0, name.size() + 1);
    word.written.clear();
    step.assign(name, std::move(word));
  }
  step.may_fail = !step.part.read_only;
}

void judge_read(Step& step, const Invocation& call) {
  step.require(step.is_direct() && !call.operands.empty());
  for (const Field* name : call.operands) {
    step.require(name->known() && is_name(name->text));
    step.assign(name->text, {.text = "$" + name->text, .value = Field::Value::text});
  }
}

void judge_printenv(Step& step, const Invocation& call) {
  step.require(!call.operands.empty());
  for (const Field* name : call.operands) {
    step.require(is_public_variable(name->text) ||
                 (step.name == "go" &&
                  is_listed(name->text, "GOOS GOARCH GOVERSION GOMOD GOMODCACHE GOCACHE GOBIN")));
  }
}

}  // namespace autogate::policy::shell
