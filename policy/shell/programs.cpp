#include "policy/shell/programs.hpp"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "policy/shell/guard.hpp"
#include "policy/shell/invocation.hpp"
#include "policy/shell/roles.hpp"

namespace autogate::policy::shell {
namespace {

/// Finding an option goes through its program's entry.
constexpr std::size_t cost_of_argument = 16;
constexpr Program unlisted_program;

/// A program or a subcommand.
struct TableNode {
  const Program* program = &unlisted_program;
  bool read_only = false;
  bool has_subcommands = false;
  std::unordered_map<std::string_view, std::unique_ptr<TableNode>> children;

  [[nodiscard]] const TableNode* child(std::string_view name) const {
    const auto found = children.find(name);
    return found == children.end() ? nullptr : found->second.get();
  }

  void add(std::string_view path, const Program& entry, bool reads_only) {
    if (path.empty()) {
      program = &entry;
      read_only = reads_only;
      return;
    }
    for (std::string_view names = take_until(path, ' '); !names.empty();) {
      const std::string_view name = take_until(names, '|');
      has_subcommands |= !name.starts_with('-');
      std::unique_ptr<TableNode>& next = children[name];
      if (!next) next = std::make_unique<TableNode>();
      next->add(path, entry, reads_only);
    }
  }
};

const TableNode& table() {
  static const TableNode root = [] {
    TableNode all;
    for (const auto section : {readers(), git_readers()}) {
      for (const Program& entry : section) all.add(entry.names, entry, true);
    }
    for (const auto section : {writers(), runners(), hazards()}) {
      for (const Program& entry : section) all.add(entry.names, entry, false);
    }
    return all;
  }();
  return root;
}

const TableNode* find_program(Step& step) {
  if (const TableNode* node = table().child(step.name)) return node;
  // Such as `python3.12`, `mkfs.ext4` or `aws-cdk@latest`.
  const std::string_view stem = step.name.substr(0, step.name.find_first_of(".@"));
  step.require(stem == "python3" && is_number(step.name.substr(stem.size() + 1)));
  return table().child(stem);
}

/// Such as `node --version`.
bool is_query(const TableNode& node, Fields arguments) {
  if (arguments.size() != 1 || !arguments[0].text.starts_with('-')) return false;
  return node.child(arguments[0].text) != nullptr ||
         (node.read_only && is_listed(arguments[0].text, "--version --help"));
}

/// Goes on to the subcommand that `arguments` name, if the table has it.
bool enter_subcommand(Step& step, const TableNode*& node, const Field*& verb, Fields& arguments) {
  for (Fields left = arguments; step.walker.spend(left.size() * cost_of_argument);) {
    Invocation call = parse_arguments(*node->program, *verb, left, true);
    if (call.rest.empty() || call.dashes != nowhere || call.wants_help) return false;
    const TableNode* next = node->child(call.rest[0].text);
    // So that a rule on `git push` covers `git -C . push`.
    if (verb == step.words.data() && call.rest.size() < arguments.size() &&
        step.walker.spend(step.part.written.size())) {
      step.spell(std::string(step.name) + " " + joined(call.rest));
    }
    if (next == nullptr && !call.rest_may_be_value) return false;
    step.require(call.understood && call.rest[0].known() && !call.rest[0].matched);
    apply_options(step, call);
    if (call.program.judge != nullptr) call.program.judge(step, call);
    left = call.rest.subspan(1);
    if (next == nullptr) continue;
    node = next;
    verb = &call.rest[0];
    arguments = left;
    return true;
  }
  return false;
}

bool is_ordered(const Program& program) {
  return program.style == Program::Style::ordered || program.style == Program::Style::ordered_words;
}

}  // namespace

void judge_program(Step& step) {
  const TableNode* node = find_program(step);
  if (node == nullptr) {
    step.doubt();
    return guard_unlisted_runner(step, true);
  }
  const Field* verb = &step.words[0];
  Fields arguments = step.arguments();
  if (is_query(*node, arguments)) return;
  while (node->has_subcommands && enter_subcommand(step, node, verb, arguments)) {
  }
  if (!step.walker.spend(arguments.size() * cost_of_argument)) return step.doubt();

  const Program& program = *node->program;
  Invocation call = parse_arguments(program, *verb, arguments, is_ordered(program));
  step.require(node->read_only && call.understood &&
               (call.has(Role::needed) || !has_text(program.options, ":needed")));
  if (node->program == &unlisted_program) guard_unlisted_runner(step, false);
  apply_options(step, call);
  apply_operands(step, call);
  if (program.judge != nullptr) program.judge(step, call);
  guard_listed_hazard(step, call);
  if (program.may_write && !step.part.read_only) step.suspect_words(arguments);
}

}  // namespace autogate::policy::shell
