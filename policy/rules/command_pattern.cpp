#include "policy/rules/command_pattern.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "policy/path.hpp"
#include "policy/text.hpp"

namespace autogate::policy::rules {
namespace {

/// Programs whose arguments can be, or can name, any other program.
const std::vector<std::string_view>& runners() {
  static const std::vector<std::string_view> names = split(
      "bash sh zsh fish csh tcsh dash ksh ash cmd pwsh powershell python pypy node nodejs deno tsx "
      "ts-node bun ruby perl php lua luajit julia r rscript groovy java osascript expect awk gawk "
      "mawk cargo npm pnpm yarn make gmake gradle mvn rake task just go npx bunx pnpx uvx pipx dlx "
      "ssh eval exec source . sudo doas su env xargs nohup timeout time nice ionice stdbuf "
      "unbuffer setsid command builtin busybox watch script parallel flock chroot",
      ' ');
  return names;
}

/// Tools that do much else, but run any program after this word.
bool runs_anything(std::string_view program, std::string_view rest) {
  constexpr std::string_view launchers[] = {"uv", "poetry", "pipenv", "pdm", "conda", "bundle"};
  return std::ranges::count(launchers, program) > 0 &&
         (rest.empty() || rest == "*" || rest == "run" || rest == "run *" || rest == "exec" ||
          rest == "exec *");
}

bool is_assignment(std::string_view word) {
  const auto end_of_name = std::ranges::find_if_not(
      word, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
  return end_of_name != word.begin() && end_of_name != word.end() && *end_of_name == '=';
}

std::string_view first_word(std::string_view command) {
  return command.substr(0, command.find(' '));
}

std::string_view after_first_word(std::string_view command) {
  return command.substr(std::min(first_word(command).size() + 1, command.size()));
}

std::string_view without_assignments(std::string_view command) {
  while (is_assignment(first_word(command))) command = after_first_word(command);
  return command;
}

}  // namespace

PlainCommand plain_command(std::string_view line) {
  PlainCommand plain;
  std::string& text = plain.text;
  const auto end_word = [&] {
    if (!text.empty() && text.back() != ' ') text += ' ';
  };
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const bool escapes =
        letter == '\\' && quote != '\'' && at + 1 < line.size() &&
        (quote == 0 || std::string_view("\"\\$`").find(line[at + 1]) != std::string_view::npos);
    if (escapes) {
      text += line[++at];
    } else if (quote != 0) {
      if (letter != quote) text += letter;
      if (letter == quote) quote = 0;
    } else if (letter == '\'' || letter == '"') {
      quote = letter;
    } else if (std::isspace(static_cast<unsigned char>(letter)) != 0) {
      end_word();
    } else if (std::string_view(";|&<>").find(letter) != std::string_view::npos) {
      plain.has_operators = true;
      end_word();
      text.append(1, letter).append(" ");
    } else {
      text += letter;
    }
  }
  if (text.ends_with(' ')) text.pop_back();
  return plain;
}

CommandPattern::CommandPattern(std::string_view specifier) : plain_(plain_command(specifier)) {
  std::string& text = plain_.text;
  if (text.ends_with(":*")) text = std::string(trim(text.substr(0, text.size() - 2))) + " *";
}

bool CommandPattern::matches(std::string_view command) const {
  const std::string_view pattern = plain_.text;
  if (pattern.find('*') == std::string_view::npos) {
    return command.starts_with(pattern) &&
           (command.size() == pattern.size() || command[pattern.size()] == ' ');
  }
  return matches_wildcard(pattern, command) ||
         (pattern.ends_with(" *") &&
          matches_wildcard(pattern.substr(0, pattern.size() - 2), command));
}

bool CommandPattern::admits(std::string_view command) const {
  const std::string_view pattern = plain_.text;
  const std::size_t star = pattern.find('*');
  const bool is_in_word = star != std::string_view::npos && star > 0 && pattern[star - 1] != ' ';
  return matches(command) && !(is_in_word && command.find("/..", star - 1) != command.npos);
}

bool CommandPattern::occurs_in(std::string_view line) const {
  std::string pattern = "* " + plain_.text + " *";
  // A star that stands alone may stand for no word at all.
  for (std::size_t at = 2; (at = pattern.find(" * ", at)) != std::string::npos; ++at) {
    pattern.erase(at + 2, 1);
  }
  return matches_wildcard(pattern, " " + std::string(line) + " ");
}

bool CommandPattern::may_match_from(std::string_view start) const {
  const std::size_t star = plain_.text.find('*');
  const std::string head =
      star == std::string::npos ? plain_.text + " " : plain_.text.substr(0, star);
  return head.starts_with(start) || start.starts_with(head);
}

std::string_view CommandPattern::leading_words() const {
  const std::string_view pattern = plain_.text;
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern;
  const std::size_t space = pattern.rfind(' ', star);
  return pattern.substr(0, space == std::string_view::npos ? 0 : space);
}

std::string_view CommandPattern::needle() const {
  std::string_view longest;
  for (const auto piece :
       split(std::string_view(plain_.text).substr(leading_words().size()), '*')) {
    if (trim(piece).size() > longest.size()) longest = trim(piece);
  }
  return longest;
}

bool CommandPattern::is_too_broad() const {
  const std::string_view command = without_assignments(plain_.text);
  const std::string_view assignments(plain_.text.data(), plain_.text.size() - command.size());
  // A star in an assignment can span a whole command of the agent's choosing.
  if (command.empty() || command.starts_with('*') || assignments.find('*') != std::string::npos) {
    return true;
  }
  const std::string program = program_of(command);
  const std::string_view rest = after_first_word(command);
  const bool is_open = rest.empty() || command.find('*') != std::string_view::npos ||
                       command.ends_with(" -c") || command.ends_with(" -e");
  const auto is_named = [&](std::string_view runner) { return matches_wildcard(program, runner); };
  return runs_anything(program, rest) || (is_open && std::ranges::any_of(runners(), is_named));
}

bool CommandPattern::spells(std::span<const std::string> words) const {
  const std::string spelt = " " + plain_.text + " ";
  return !words.empty() && std::ranges::all_of(words, [&](const std::string& word) {
    return spelt.find(" " + word + " ") != std::string::npos ||
           spelt.find(" " + word + "* ") != std::string::npos;
  });
}

std::string program_of(std::string_view command) {
  std::string name = lower(last_name(first_word(without_assignments(command))));
  if (name.ends_with(".exe")) name.resize(name.size() - 4);
  const bool ends_open = name.ends_with('*');
  const std::size_t last_letter = name.find_last_not_of("0123456789.*");
  if (last_letter == std::string::npos) return name;
  name.resize(last_letter + 1);
  return ends_open ? name + "*" : name;
}

}  // namespace autogate::policy::rules
