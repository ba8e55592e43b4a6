#include <algorithm>
#include <memory>
#include <utility>

#include "policy/path.hpp"
#include "policy/shell/judges/judges.hpp"

namespace autogate::policy::shell {

void judge_cat(Step& step, const Invocation& call) {
  if (call.arguments.empty() && step.input().text && step.walker.spend(step.input().text->size())) {
    step.output = {.text = step.input().text, .exact = step.input().exact};
  }
}

void judge_wc(Step& step, const Invocation& call) { step.output.inert = call.operands.empty(); }

/// It takes each value from the next word, so `-Io x y` writes `y`.
void judge_tree(Step& step, const Invocation& call) {
  for (const Option& option : call.options) {
    const std::string& word = option.word->text;
    step.require(!option.value || word.starts_with("--") || word == option.name);
  }
}

/// Any other operand sets the clock.
void judge_date(Step& step, const Invocation& call) {
  for (const Field* operand : call.operands) step.require(operand->text.starts_with('+'));
}

void judge_search(Step& step, const Invocation& call) {
  for (const Option& option : call.options) {
    // These types pick hidden files, `.env` among them.
    step.require(!is_listed(option.name, "-t --type") || !option.value ||
                 !is_listed(option.value->text, "sh all") || call.has(Role::list));
  }
  if (!call.has("-l --files-with-matches --files") ||
      !call.has_only(
          "-l --files-with-matches --files -r -n -i -w -E -F -S -I -e -g --glob -t --type "
          "--include --exclude-dir -Z --null -0")) {
    return;
  }
  Found found{.directories = step.state.directories(),
              .reach = call.scope.reach,
              .names = call.scope.names,
              .may_be_links = false,
              .separator = call.has("-Z --null -0") ? '\0' : '\n'};
  for (const Field* operand : call.operands) {
    if (!call.patterns.empty() && operand == call.patterns[0]) continue;
    if (!operand->known() || operand->text.starts_with('-')) return;
    found.roots.push_back(operand->text);
  }
  if (found.roots.empty() && (found.reach == Effect::Reach::itself || step.input().piped)) return;
  if (found.roots.empty()) found.roots.emplace_back(".");
  step.output = {.found = std::make_shared<const Found>(std::move(found))};
}

/// To tar, `host:file` is on another machine; to binutils, `@file` holds more arguments.
void judge_local_files(Step& step, const Invocation& call) {
  for (const Field& word : call.arguments) {
    step.require(word.known() && !has_text(word.text, ":") && !word.text.starts_with('@'));
  }
}

void judge_dd(Step& step, const Invocation& call) {
  for (const Field& word : call.arguments) {
    if (!starts_with_listed(word.text, "if= of=")) continue;
    step.touch(word.text[0] == 'i' ? Effect::Access::read : Effect::Access::write,
               {.text = word.text.substr(3), .value = word.value, .written = word.text});
  }
}

/// The file that is named after the address.
void judge_download(Step& step, const Invocation& call) {
  if (step.name == "curl" ? !call.has("-O --remote-name") : call.has("-O --output-document"))
    return;
  const Option* folder = call.find("-P --directory-prefix --output-dir");
  for (const Field* url : call.operands) {
    std::string_view address = url->text;
    const std::string_view name = last_name(take_until(address, '?'));
    step.touch(
        Effect::Access::write,
        {.text = path_from(folder != nullptr && folder->value ? folder->value->text : ".", name),
         .value = url->value});
  }
}

void judge_mongo(Step& step, const Invocation& call) {
  const Option* option = call.find("--eval");
  const Field input{.text = step.input().text.value_or("")};
  const Field& script = option != nullptr && option->value ? *option->value : input;
  std::string code;
  char quote = 0;
  for (const char c : script.text) {
    if (is_one_of(c, "'\"`") && (quote == 0 || quote == c)) quote = quote == 0 ? c : '\0';
    if (quote == 0 && c != ' ') code += c;
  }
  if (has_listed_text(code, ".dropDatabase( .drop() .deleteMany({}) .remove({})")) {
    step.endanger("drops a database or a whole collection", {&script});
  }
}

void judge_bucket_removal(Step& step, const Invocation& call) {
  if (!call.has(Role::tree) || call.has("--dryrun --exclude") || call.wants_help) return;
  for (const Field* operand : call.operands) {
    if (!starts_with_listed(operand->text, "s3:// gs://")) continue;
    std::string_view key = std::string_view(operand->text).substr(5);
    take_until(key, '/');
    if (key.find_first_not_of('*') == nowhere) step.endanger("empties a whole bucket", {operand});
  }
}

}  // namespace autogate::policy::shell
