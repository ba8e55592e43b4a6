#include "gateway/cli/usage.hpp"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>

#include "gateway/cli/command_line.hpp"
#include "gateway/cli/data.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace usage {

bool is_option(const Parameter& parameter) { return parameter.name.starts_with('-'); }

bool takes_value(const Parameter& parameter) {
  return !is_option(parameter) || !parameter.value.empty();
}

const std::string& value_name(const Parameter& parameter) {
  return is_option(parameter) ? parameter.value : parameter.name;
}

std::string choices_of(const Parameter& parameter) { return policy::join(parameter.choices, " "); }

std::vector<std::string> names_of(Commands commands) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (!command.name.empty()) names.push_back(command.name);
  }
  return names;
}

std::string backslashed(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string roff(const std::string& text) {
  return "\\&" + backslashed(boost::replace_all_copy(text, "\\", "\\e"), "-");
}

std::string zsh_quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

std::string fish_quoted(std::string_view text) { return "'" + backslashed(text, "\\'") + "'"; }

std::string manual_entry(const Command& command) {
  std::ostringstream out;
  out << roff(command.summary) << ".\n";
  for (const Parameter& parameter : parameters_of(command)) {
    out << ".TP\n";
    if (is_option(parameter)) out << "\\fB" << roff(parameter.name) << "\\fR";
    if (is_option(parameter) && takes_value(parameter)) out << ' ';
    if (takes_value(parameter)) out << "\\fI" << roff(value_name(parameter)) << "\\fR";
    out << '\n' << roff(parameter.help) << ".\n";
    if (!parameter.choices.empty()) {
      out << "One of: " << roff(policy::join(parameter.choices, ", ")) << ".\n";
    }
    if (parameter.repeats) out << "Can be repeated.\n";
  }
  return out.str();
}

std::string bash_cases(const Command& command) {
  std::ostringstream out;
  std::vector<std::string> words;
  for (const Parameter& parameter : parameters_of(command)) {
    if (is_option(parameter)) words.push_back(parameter.name);
    if (!is_option(parameter)) {
      words.insert(words.end(), parameter.choices.begin(), parameter.choices.end());
    } else if (takes_value(parameter)) {
      out << "    '" << command.name << ' ' << parameter.name << "') ";
      if (parameter.value == "FILE") out << "compopt -o default; ";
      if (parameter.value == "DIR") out << "compopt -o dirnames; ";
      out << "words='" << choices_of(parameter) << "' ;;\n";
    }
  }
  out << "    '" << command.name << " '*) words+=' --help " << policy::join(words, " ") << "' ;;\n";
  return out.str();
}

std::string zsh_specification(const Parameter& parameter) {
  std::string text = parameter.repeats ? "*" : "";
  if (is_option(parameter)) {
    text += parameter.name + "[" + backslashed(parameter.help, "\\[]:") + "]";
  }
  if (!takes_value(parameter)) return text;
  text += ":" + backslashed(value_name(parameter), ":") + ":";
  if (value_name(parameter) == "FILE") return text + "_files";
  if (value_name(parameter) == "DIR") return text + "_files -/";
  return text + (parameter.choices.empty() ? " " : "(" + choices_of(parameter) + ")");
}

std::string zsh_arguments(const Command& command) {
  std::string text = "_arguments -S";
  for (const Parameter& parameter : parameters_of(command)) {
    text += " \\\n        " + zsh_quoted(zsh_specification(parameter));
  }
  return text;
}

std::string fish_options(const Parameter& parameter) {
  std::string text;
  if (is_option(parameter)) text += " -l " + parameter.name.substr(2);
  if (is_option(parameter) && takes_value(parameter)) text += " -r";
  text += value_name(parameter) == "FILE" ? " -F" : " -f";
  if (value_name(parameter) == "DIR") text += " -a '(__fish_complete_directories)'";
  if (!parameter.choices.empty()) text += " -a " + fish_quoted(choices_of(parameter));
  return text + " -d " + fish_quoted(parameter.help);
}

}  // namespace usage

std::string manual_page(Commands commands) {
  std::string options;
  std::string subcommands;
  for (const Command& command : commands) {
    if (command.name.empty()) {
      options = usage::manual_entry(command);
    } else {
      subcommands += ".SS \"autogate " + command.name + "\"\n" + usage::manual_entry(command);
    }
  }
  const std::string page =
      boost::replace_all_copy(std::string(data_file("autogate.1")), "@VERSION@", AUTOGATE_VERSION);
  return boost::replace_all_copy(page, "@COMMANDS@\n",
                                 ".SH OPTIONS\n" + options + ".SH SUBCOMMANDS\n" + subcommands);
}

std::string bash_completion(Commands commands) {
  std::ostringstream out;
  out << "_autogate() {\n  local commands='" << policy::join(usage::names_of(commands), " ")
      << R"(' command= words=
  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then compopt -o default; return; fi
  if ((COMP_CWORD == 1)); then
    words=$commands
  elif [[ " $commands " == *" ${COMP_WORDS[1]} "* ]]; then
    command=${COMP_WORDS[1]}
  fi
  case "$command $3" in
)";
  for (const Command& command : commands) out << usage::bash_cases(command);
  out << R"(  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -F _autogate autogate
)";
  return out.str();
}

std::string zsh_completion(Commands commands) {
  std::ostringstream summaries;
  std::ostringstream cases;
  std::string unnamed;
  for (const Command& command : commands) {
    if (command.name.empty()) {
      unnamed = usage::zsh_arguments(command);
      continue;
    }
    summaries << "  " << usage::zsh_quoted(command.name + ":" + command.summary) << '\n';
    cases << "    " << command.name << ") " << usage::zsh_arguments(command) << " ;;\n";
  }
  return "#compdef autogate\nlocal -a subcommands=(\n" + summaries.str() + R"()
if ((CURRENT == 2)) && [[ $words[2] != -* ]]; then
  _describe command subcommands
elif [[ $words[2] == -* ]]; then
  )" + unnamed +
         R"( '*::command:_normal'
else
  shift words
  ((CURRENT--))
  case $words[1] in
)" + cases.str() +
         "  esac\nfi\n";
}

std::string fish_completion(Commands commands) {
  std::ostringstream out;
  for (const Command& command : commands) {
    std::string condition =
        "not __fish_seen_subcommand_from " + policy::join(usage::names_of(commands), " ");
    if (!command.name.empty()) {
      out << "complete -c autogate -n __fish_use_subcommand -f -a " << command.name << " -d "
          << usage::fish_quoted(command.summary) << '\n';
      condition = "__fish_seen_subcommand_from " + command.name;
    }
    for (const Parameter& parameter : parameters_of(command)) {
      out << "complete -c autogate -n '" << condition << '\'' << usage::fish_options(parameter)
          << '\n';
    }
  }
  return out.str();
}

}  // namespace autogate::cli
