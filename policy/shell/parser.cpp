#include "policy/shell/parser.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "policy/shell/vocabulary.hpp"

namespace autogate::policy::shell {
namespace {

constexpr int deepest_syntax = 40;
constexpr std::size_t longest_keyword = 8;
constexpr std::string_view closing_keywords = "then elif else fi do done esac }";
constexpr std::string_view opening_keywords = "{ if for select while until case function coproc";

template <typename... Children>
Command node(Command::Kind kind, Children... children) {
  Command parent{.kind = kind};
  (parent.children.push_back(std::move(children)), ...);
  return parent;
}

bool is_empty(const Command& command) {
  return command.words.empty() && command.assignments.empty() && command.redirections.empty() &&
         command.children.empty();
}

Word literal_word(std::string_view text) {
  return {Piece{.quoted = true, .text = std::string(text)}};
}

}  // namespace

Script parse(std::string_view source) {
  Script script;
  script.understood = source.find('\0') == nowhere;
  script.root = Parser(source, script, 0).whole();
  return script;
}

std::string spelling(const Word& word) {
  std::string text;
  for (const Piece& piece : word) text += piece.text;
  return text;
}

Command Parser::whole() {
  Command all = list();
  while (!at_end()) {
    require(false);
    at_ += std::max<std::size_t>(1, keyword().size());
    std::ranges::move(list().children, std::back_inserter(all.children));
  }
  require(heredocs_.empty());
  return all;
}

bool Parser::descend() {
  if (++depth_ <= deepest_syntax) return true;
  require(false);
  script_.abandoned = true;
  at_ = source_.size();
  return false;
}

Command Parser::list() {
  Command sequence{.kind = Command::Kind::sequence};
  for (skip_lines(); !at_list_end(); skip_lines()) {
    std::vector<Command>& all = sequence.children;
    const auto first = std::ssize(all);
    and_or(all);
    if (take("&")) {
      Command job{.kind = Command::Kind::sequence};
      std::move(all.begin() + first, all.end(), std::back_inserter(job.children));
      all.erase(all.begin() + first, all.end());
      all.push_back(node(Command::Kind::subshell, std::move(job)));
    } else if (!at_list_end() && !take(";")) {
      require(peek() == '\n');
    }
  }
  return sequence;
}

bool Parser::at_list_end() const {
  return at_end() || peek() == ')' || (peek() == ';' && is_one_of(peek(1), ";&")) ||
         is_listed(keyword(), closing_keywords);
}

void Parser::and_or(std::vector<Command>& into) {
  for (auto link = Command::Link::always;; skip_lines()) {
    into.push_back(pipeline());
    into.back().link = link;
    if (take("&&")) {
      link = Command::Link::on_success;
    } else if (take("||")) {
      link = Command::Link::on_failure;
    } else {
      return;
    }
  }
}

Command Parser::pipeline() {
  bool negated = false;
  while (take_keyword("!")) negated = !negated;
  const auto at_pipe = [this] { return peek() == '|' && peek(1) != '|'; };
  Command result = command();
  if (at_pipe()) result = node(Command::Kind::pipeline, std::move(result));
  while (at_pipe()) {
    ++at_;
    if (take("&")) {
      result.children.back().redirections.push_back(
          {Redirection::Kind::duplicate, true, std::make_shared<Word>(literal_word("1"))});
    }
    skip_lines();
    result.children.push_back(command());
  }
  if (negated) return node(Command::Kind::negation, std::move(result));
  return result;
}

Command Parser::command() {
  // Before a simple command, `time` is left to be a wrapper like any other.
  if (const auto start = at_;
      take_keyword("time") && peek() != '(' && !is_listed(keyword(), opening_keywords)) {
    at_ = start;
  }
  const std::string_view opener = peek() == '(' ? "(" : keyword();
  if (opener != "(" && !is_listed(opener, opening_keywords)) {
    require(opener != "!" && opener != "in" && !is_listed(opener, closing_keywords));
    return simple();
  }
  at_ += opener.size();
  Command result = descend() ? compound(opener) : Command{};
  --depth_;
  skip_blanks();
  while (redirection(result)) skip_blanks();
  return result;
}

Command Parser::compound(std::string_view opener) {
  if (opener == "(") {
    require(peek() != '(');
    Command body = list();
    require(take(")") && !body.children.empty());
    return node(Command::Kind::subshell, std::move(body));
  }
  if (opener == "{") return closed_list("}");
  if (opener == "if") return conditional();
  if (opener == "while" || opener == "until") {
    require(opener == "while");
    Command condition = closed_list("do");
    return node(Command::Kind::repetition, std::move(condition), closed_list("done"));
  }
  skip_blanks();
  require(opener == "for");
  if (opener == "case") return cases();
  if (opener == "function") return function(word());
  if (opener == "coproc") return command();
  return for_each();
}

Command Parser::closed_list(std::string_view closer) {
  Command body = list();
  require(take_keyword(closer) && !body.children.empty());
  return body;
}

Command Parser::conditional() {
  Command result{.kind = Command::Kind::conditional};
  do {
    result.children.push_back(closed_list("then"));
    result.children.push_back(list());
    require(!result.children.back().children.empty());
  } while (take_keyword("elif"));
  if (take_keyword("else")) {
    result.children.push_back(closed_list("fi"));
  } else {
    require(take_keyword("fi"));
  }
  return result;
}

Command Parser::for_each() {
  Command result{.kind = Command::Kind::for_each};
  const auto start = at_;
  if (peek() == '(') {
    command();
  } else {
    word();
  }
  result.assignments.push_back({.name = std::string(source_.substr(start, at_ - start))});
  require(is_name(result.assignments[0].name));
  skip_lines();
  require(take_keyword("in"));
  for (; at_word(); skip_blanks()) result.words.push_back(word());
  take(";");
  skip_lines();
  require(take_keyword("do"));
  result.children.push_back(closed_list("done"));
  return result;
}

Command Parser::cases() {
  Command result{.kind = Command::Kind::sequence};
  const auto keep_substitutions = [&](Word from) {
    for (Piece& piece : from) std::ranges::move(piece.scripts, std::back_inserter(result.children));
  };
  keep_substitutions(word());
  skip_lines();
  take_keyword("in");
  for (skip_lines(); !at_end() && !take_keyword("esac"); skip_lines()) {
    take("(");
    do {
      skip_blanks();
      keep_substitutions(word());
      skip_blanks();
    } while (take("|"));
    if (!take(")")) break;
    result.children.push_back(node(Command::Kind::subshell, list()));
    while (peek() == ';' || peek() == '&') ++at_;
  }
  return result;
}

Command Parser::function(Word name) {
  require(false);
  skip_blanks();
  if (take("(")) {
    skip_blanks();
    take(")");
  }
  skip_lines();
  Command result = node(Command::Kind::function, descend() ? command() : Command{});
  --depth_;
  result.words.push_back(std::move(name));
  return result;
}

Command Parser::simple() {
  constexpr std::size_t usual_words = 6;
  Command result;
  result.words.reserve(usual_words);
  if (keyword() == "[[") double_brackets(result);
  // To dash, `a &>f b` is `a &` and then `>f b`.
  bool closed = !result.words.empty();
  for (;; skip_blanks()) {
    closed |= rest().starts_with("&>");
    if (redirection(result) || (result.words.empty() && assignment(result))) continue;
    if (!at_word()) break;
    result.words.push_back(word());
    require(!closed);
    // `{name}>file` assigns a descriptor to a variable.
    require(!is_one_of(peek(), "<>") || source_[at_ - 1] != '}');
  }
  if (peek() == '(' && result.words.size() == 1) {
    const auto next = source_.find_first_not_of(" \t", at_ + 1);
    if (next != nowhere && source_[next] == ')') return function(std::move(result.words[0]));
  }
  require(!is_empty(result));
  return result;
}

void Parser::double_brackets(Command& into) {
  while (!at_end() && keyword() != "]]" && peek() != '\n' && peek() != ';') {
    if (take("&&") || take("||")) {
      into.words.push_back(literal_word(source_.substr(at_ - 2, 2)));
    } else if (at_word()) {
      into.words.push_back(word());
    } else {
      require(false);
      ++at_;
    }
    skip_blanks();
  }
  require(take_keyword("]]"));
  into.words.push_back(literal_word("]]"));
}

bool Parser::assignment(Command& into) {
  const std::string_view name = leading_name(rest());
  if (!is_name(name)) return false;
  const std::string_view after = rest().substr(name.size());
  // A subscript may hold blanks and operators, and is evaluated.
  require(!after.starts_with('['));
  if (!after.starts_with('=') && !after.starts_with("+=")) return false;
  at_ += name.size();
  require(!take("+"));
  ++at_;
  Word value = word();
  if (take("(")) {
    require(false);
    for (skip_lines(); at_word(); skip_lines()) std::ranges::move(word(), back_inserter(value));
    take(")");
  }
  into.assignments.push_back({std::string(name), std::move(value)});
  return true;
}

bool Parser::redirection(Command& into) {
  using Kind = Redirection::Kind;
  std::size_t digits = 0;
  while (is_digit(peek(digits))) ++digits;
  const bool both = digits == 0 && rest().starts_with("&>");
  if (!both && (!is_one_of(peek(digits), "<>") || peek(digits + 1) == '(')) return false;
  const std::string_view descriptor = rest().substr(0, digits);
  at_ += both ? 1 : digits;
  // A file that was opened for reading on another descriptor can be reopened through /dev/stdout.
  require(digits <= 1 && (peek() == '>' ? descriptor != "0" : digits == 0 || descriptor == "0"));

  Redirection result{.of_errors = descriptor == "2"};
  bool heredoc = false;
  if (take("<<")) {
    result.kind = Kind::here;
    heredoc = !take("<");
  } else if (take(">&") || take("<&")) {
    result.kind = Kind::duplicate;
    require(!both && source_[at_ - 2] == '>');
  } else if (take(">>") || take(">|") || take("<>") || take(">")) {
    result.kind = Kind::output;
  } else {
    ++at_;
  }
  const bool strips_tabs = heredoc && take("-");
  skip_blanks();
  // After `>&-`, bash starts a new word at once.
  require(at_word() && (result.kind != Kind::duplicate || peek() != '-' || peek(1) == '\0' ||
                        ends_word(peek(1))));
  result.target = std::make_shared<Word>(word());
  require(!is_one_of(peek(), "<>"));
  if (heredoc) {
    const Word& delimiter = *result.target;
    require(std::ranges::all_of(delimiter, [](const Piece& piece) {
      return piece.kind == Piece::Kind::literal && !has_any_of(piece.text, "\n\t\\$");
    }));
    heredocs_.push_back({spelling(delimiter), std::ranges::none_of(delimiter, &Piece::quoted),
                         strips_tabs, result.target});
    result.target->clear();
  }
  into.redirections.push_back(std::move(result));
  return true;
}

void Parser::heredoc_body(const Heredoc& heredoc) {
  std::string body;
  bool closed = false;
  while (!at_end() && !closed) {
    std::string_view lines = rest();
    std::string_view line = take_until(lines, '\n');
    at_ = source_.size() - lines.size();
    while (heredoc.strips_tabs && line.starts_with('\t')) line.remove_prefix(1);
    closed = line == heredoc.delimiter;
    if (closed) break;
    // Bash may find the delimiter in two joined lines, or before the `)` of a substitution.
    require(!heredoc.expands || !line.ends_with('\\'));
    require(!in_substitution_ || !line.starts_with(heredoc.delimiter));
    body.append(line) += '\n';
  }
  require(closed);
  if (heredoc.expands) {
    Parser(body, script_, depth_ + 1).expanding_text(*heredoc.body, '\0');
  } else {
    *heredoc.body = literal_word(body);
  }
}

void Parser::skip_blanks() {
  while (take(" ") || take("\t") || take("\\\n")) {
  }
  if (peek() == '#') at_ = std::min(source_.size(), source_.find('\n', at_));
}

void Parser::skip_lines() {
  for (skip_blanks(); take("\n"); skip_blanks()) {
    for (const Heredoc& heredoc : std::exchange(heredocs_, {})) heredoc_body(heredoc);
  }
}

/// The raw text of the next word, if it is short enough to be a reserved one.
std::string_view Parser::keyword() const {
  const std::string_view next = rest().substr(0, longest_keyword + 1);
  const std::string_view text(next.begin(), std::ranges::find_if(next, ends_word));
  return text.size() <= longest_keyword ? text : std::string_view();
}

bool Parser::take_keyword(std::string_view word) {
  if (peek() != word[0] || keyword() != word) return false;
  at_ += word.size();
  skip_blanks();
  return true;
}

}  // namespace autogate::policy::shell
