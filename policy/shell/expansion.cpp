#include "policy/shell/expansion.hpp"

#include <algorithm>
#include <utility>

#include "policy/path.hpp"
#include "policy/shell/braces.hpp"
#include "policy/shell/globs.hpp"
#include "policy/shell/vocabulary.hpp"

namespace autogate::policy::shell {
namespace {

using Value = Field::Value;

constexpr std::size_t cost_of_field = 32;
constexpr std::string_view field_separators = " \t\n";

constexpr bool may_expand(char c) {
  return c == '*' || c == '?' || c == '[' || c == '{' || c == '~' || c == '=';
}

bool is_plain(const Piece& piece) {
  return piece.kind == Piece::Kind::literal &&
         (piece.quoted || std::ranges::none_of(piece.text, may_expand));
}

Field plain_variable(const Step& step, const std::string& name) {
  if (const Field* bound = step.state.variable(name)) return *bound;
  if (name == "HOME") return {.text = step.walker.places.home};
  if (name == "PWD" && step.state.directories().size() == 1) {
    return {.text = step.state.directories()[0]};
  }
  if (is_listed(name, "? $ #")) return {.value = Value::inert};
  return {.value = is_public_variable(name) ? Value::text : Value::secret};
}

Field variable_value(const Step& step, const Piece& piece) {
  Field value = plain_variable(step, piece.name);
  if (piece.operation.empty()) return value;
  const bool is_set = value.known() && !value.text.empty();
  if (is_set && starts_with_listed(piece.operation, ":- :? - ?")) return value;
  return {.value = std::max(value.value, Value::text)};
}

/// Bash evaluates the value of each name in an expression, and that can run a command.
Field arithmetic_value(const Step& step, std::string_view expression) {
  step.walker.require(!has_listed_text(expression, "= ++ --"));
  while (!expression.empty()) {
    const std::string_view name = leading_name(expression);
    expression.remove_prefix(std::max<std::size_t>(1, name.size()));
    if (name.empty() || is_number(name)) {
      step.walker.require(!expression.starts_with('$') || name.empty());
      continue;
    }
    const Field* value = step.state.variable(name);
    step.walker.require(value != nullptr && value->known() && is_number(value->text) &&
                        !expression.starts_with('$'));
  }
  return {.value = Value::inert};
}

Field output_value(Stream output) {
  if (output.found && output.found->separator == '\n') {
    return {.value = Value::found, .splits = true, .found = std::move(output.found)};
  }
  if (!output.text || !output.exact) return {.value = output.inert ? Value::inert : Value::text};
  output.text->erase(output.text->find_last_not_of('\n') + 1);
  return {.text = std::move(*output.text)};
}

Field piece_value(Step& step, const Piece& piece) {
  Stream output;
  // A substitution takes its share of the input, which is then no longer what we think it is.
  if (!piece.scripts.empty() && step.input().found) step.close_input();
  for (const Command& script : piece.scripts) {
    output = step.walker.walk(script, step.state, {}).output;
  }
  Field value = piece.kind == Piece::Kind::variable     ? variable_value(step, piece)
                : piece.kind == Piece::Kind::arithmetic ? arithmetic_value(step, piece.operation)
                : piece.kind == Piece::Kind::process    ? Field{.text = "/dev/fd/63"}
                                                        : output_value(std::move(output));
  if (!step.walker.spend(value.text.size())) value = {.value = Value::secret};
  if (!value.known()) value.text = piece.text;
  step.part.literal &= value.known();
  step.require(value.value != Value::secret);
  return value;
}

/// Builds a pattern in which a backslash protects each character that is to mean only itself.
class Flattener {
 public:
  explicit Flattener(Step& step) : step_(step) {}

  void add(const Piece& piece, bool quoted) {
    has_quotes |= quoted;
    if (piece.kind == Piece::Kind::literal) {
      has_braces |= !quoted && has_text(piece.text, "{");
      literal_ += piece.text;
      return add_text(piece.text, quoted ? all_special : "");
    }
    has_expansions = true;
    Field value = piece_value(step_, piece);
    if (value.known()) {
      literal_ += value.text;
      // Zsh does not split or match a variable's value, so the two readings must agree.
      // They do on a loop's glob that matched nothing, since a star also matches itself.
      const bool is_unmatched = value.text == value.glob;
      step_.require(quoted || (!has_any_of(value.text, " \t\n?[\\") &&
                               (is_unmatched || !has_text(value.text, "*"))));
      add_text(value.text, quoted ? all_special : "\\{},~=");
    } else {
      add_text(value.text, all_special);
      whole.splits |= !quoted;
      whole.value = std::max(whole.value, value.value);
    }
    if (++values_ == 1) only_ = std::move(value);
  }

  /// What is unknown in a word keeps its own meaning only while it is the whole word.
  void finish() {
    const bool alone = values_ == 1 && literal_ == (only_.known() ? only_.text : "");
    if (alone) {
      whole.glob = std::move(only_.glob);
      whole.found = std::move(only_.found);
      whole.splits |= whole.found && only_.splits;
    } else if (whole.value == Value::found ||
               (whole.value == Value::inert && !is_listed(literal_, around_revision))) {
      whole.value = Value::text;
    }
  }

  std::string pattern;
  Field whole;  ///< All but the text.
  bool has_quotes = false;
  bool has_braces = false;
  bool has_expansions = false;

 private:
  static constexpr std::string_view around_revision =
      "..HEAD ...HEAD HEAD.. HEAD... .. ... ^ ~1 origin/..HEAD origin/...HEAD HEAD..origin/ "
      "HEAD...origin/ main.. main... master.. master...";
  static constexpr std::string_view all_special = "\\*?[]!^-{},.~= \t\n";

  void add_text(std::string_view text, std::string_view to_protect) {
    for (const char c : text) {
      // These mean something only in brackets or braces, and would clutter every other pattern.
      const bool is_inner = is_one_of(c, "!^-,.");
      if (is_one_of(c, to_protect) && (opened_ || !is_inner)) {
        pattern += '\\';
      } else if (c == '[' || c == '{') {
        opened_ = true;
      }
      pattern += c;
    }
  }

  Step& step_;
  std::string literal_;
  Field only_;
  int values_ = 0;
  bool opened_ = false;
};

Flattener flattened(Step& step, const Word& word) {
  Flattener flat(step);
  for (const Piece& piece : word) flat.add(piece, piece.quoted);
  flat.finish();
  // A tilde stays as it is if any of what follows it is quoted, even with nothing in the quotes.
  if (word.size() > 1 && !word[0].quoted && word[0].text.ends_with('~')) step.doubt();
  return flat;
}

/// Makes `field` unknown where the tilde stands for a directory of the shell's history.
void expand_tilde(Step& step, std::string& pattern, Field& field) {
  const std::string_view name = leading_name(pattern);
  const bool assigns = is_name(name) && pattern.compare(name.size(), 2, "=~") == 0;
  const std::size_t tilde = assigns ? name.size() + 1 : 0;
  // Zsh turns `=ls` into the path of that program.
  step.require(!pattern.starts_with('=') || pattern.find_first_not_of("=~") == nowhere);
  if (pattern.compare(tilde, 1, "~") != 0) return;
  const std::string user = pattern.substr(tilde + 1, pattern.find('/', tilde) - tilde - 1);
  const std::string& home = step.walker.places.home;
  // Shells differ on `a=~/b` as an argument, and we only guess where other users live.
  step.require(user.empty() && !assigns && !has_any_of(home, "*?[\\"));
  if (!user.empty() && !is_name(user)) {
    field.value = std::max(field.value, Value::text);
    step.part.literal = false;
    return;
  }
  const bool is_ours = user.empty() || user == last_name(home);
  pattern.replace(tilde, user.size() + 1,
                  is_ours ? home : (user == "root" ? "/" : "/home/") + user);
}

void add_fields(Step& step, const std::string& pattern, Field field, std::vector<Field>& into) {
  if (!step.walker.spend(cost_of_field + pattern.size() + field.written.size())) return;
  field.text = unescaped(pattern);
  if (!is_glob(pattern)) return into.push_back(std::move(field));
  if (!field.known()) {
    step.doubt();
    return into.push_back(std::move(field));
  }
  step.touch_glob(Effect::Access::list, pattern);
  field.glob = pattern;
  std::vector<std::string> matches = glob_matches(step.walker, step.state, pattern);
  // Where nothing matches, the pattern itself is the argument.
  const bool may_miss = step.state.directories().size() > 1 && !pattern.starts_with('/');
  if (matches.empty() || may_miss || has_listed_text(pattern, "[ ? **")) {
    matches.push_back(field.text);
  }
  const bool matched = matches.size() > 1 || matches[0] != field.text;
  field.matched |= matched;
  for (std::string& match : matches) {
    if (!step.walker.spend(cost_of_field + match.size() + field.written.size())) return;
    step.require(!matched || !match.starts_with('-'));
    field.text = std::move(match);
    into.push_back(field);
    field.glob.clear();
  }
}

/// Cuts at the blanks that no backslash protects.
std::vector<std::string> split_at_blanks(const std::string& pattern) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (is_one_of(pattern[at], field_separators)) {
      if (!words.back().empty()) words.emplace_back();
      continue;
    }
    if (pattern[at] == '\\') words.back() += pattern[at++];
    words.back() += pattern[at];
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

void expand(Step& step, const Word& word, std::vector<Field>& into) {
  if (std::ranges::all_of(word, is_plain)) {
    into.push_back({.text = spelling(word)});
    step.walker.spend(cost_of_field + into.back().text.size());
    return;
  }
  Flattener flat = flattened(step, word);
  flat.whole.written = spelling(word);
  std::optional<std::vector<std::string>> choices;
  if (flat.has_braces) {
    choices = expand_braces(flat.pattern);
    // Bash expands braces first, so `$a{b,c}` names other variables.
    step.walker.require(choices && (choices->size() == 1 || !flat.has_expansions));
  }
  if (!choices) choices.emplace().push_back(std::move(flat.pattern));
  // Dash leaves braces alone, so they must neither make options nor shift later words.
  const bool is_option = !word[0].text.empty() && word[0].text[0] == '-';
  flat.whole.matched = choices->size() > 1;
  for (const std::string& choice : *choices) {
    step.require(is_option || !flat.has_braces || !unescaped(choice).starts_with('-'));
    std::vector<std::string> patterns = split_at_blanks(choice);
    // Whether an empty choice counts as an argument depends on quotes that are gone by now.
    step.require(!patterns.empty() || choices->size() == 1);
    if (patterns.empty() && flat.has_quotes) patterns.emplace_back();
    for (std::string& pattern : patterns) {
      Field field = flat.whole;
      expand_tilde(step, pattern, field);
      add_fields(step, pattern, std::move(field), into);
    }
  }
}

Field expand_whole(Step& step, const Word& word) {
  if (std::ranges::all_of(word, is_plain)) {
    Field field{.text = spelling(word)};
    step.walker.spend(field.text.size());
    return field;
  }
  Flattener flat(step);
  for (const Piece& piece : word) {
    flat.add(piece, piece.quoted || piece.kind != Piece::Kind::literal);
  }
  flat.finish();
  step.require(!has_text(flat.pattern, ":~") && (word.size() == 1 || word[0].text != "~"));
  if (flat.pattern.starts_with('~')) expand_tilde(step, flat.pattern, flat.whole);
  flat.whole.text = unescaped(flat.pattern);
  step.walker.spend(flat.pattern.size());
  return std::move(flat.whole);
}

}  // namespace autogate::policy::shell
