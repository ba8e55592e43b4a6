// Compares what we understand of a text with what bash, shfmt and sed make of it.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "policy/path.hpp"
#include "policy/shell/program.hpp"
#include "policy/shell/syntax.hpp"
#include "policy/shell/vocabulary.hpp"
#include "policy/text.hpp"
#include "tests/policy/shell/support.hpp"
#include "tests/support/scratch.hpp"

namespace autogate::test {
namespace {

namespace shell = policy::shell;
using Texts = std::vector<std::string>;

/// `SHELL_SAMPLES` multiplies how many texts are tried.
std::size_t samples(std::size_t usual) {
  const char* factor = std::getenv("SHELL_SAMPLES");
  return factor != nullptr ? usual * std::stoul(factor) : usual;
}

/// Makes scripts that can spell no program but the stubs `tac`, `seq` and `px`, no builtin that
/// does anything, no endless loop, and no path that leaves the directory.
class ScriptMaker {
 public:
  std::string script() {
    std::string text = list(2);
    for (int edits = below(3); edits > 0; --edits) {
      const std::size_t at = below(text.size() + 1);
      text.replace(at, below(2),
                   pick({"",   " ", "\n", "\t", "\r", "\\", "\\\n", "'", "\"",   "`",  "$",
                         "$(", "(", ")",  "{",  "}",  "#",  ";",    "&", "|",    "<",  ">",
                         "=",  "!", "[",  "]",  "*",  ",",  "-",    "2", " px ", "E\n"}));
    }
    return text;
  }

  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[below(choices.size())]);
  }
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

 private:
  /// `L` stands for a list and `W` for a word.
  std::string filled(const std::string& form, int depth) {
    std::string text;
    for (const char c : form) {
      text += c == 'L' ? list(depth - 1) : c == 'W' ? word(depth - 1) : std::string(1, c);
    }
    return text;
  }

  std::string list(int depth) {
    std::string text = command(depth);
    while (below(3) == 0) {
      text += pick({"; ", " && ", " || ", " | ", "\n", " & ", " |& ", " # px\n"});
      text += command(depth);
    }
    return text;
  }

  std::string command(int depth) {
    if (depth > 0 && below(4) == 0) {
      return filled(pick({"(L)", "{ L; }", "! L", "if L; then L; else L; fi",
                          "for v in W W; do L; done", "tac <<E\nW\nE\nL", "seq <<'E'\nW\nE\nL",
                          "seq <<-E; L\n\tW\n\tE\nL", "[[ W == W ]]", "[ -n W ]"}),
                    depth);
    }
    return filled(pick({"tac W", "tac W W", "tac W", "seq W", "v=W", "v=W; tac W", "tac W 2>&1",
                        "seq <<< W", "seq W", "tac W W W", "px W"}),
                  depth + 1);
  }

  std::string word(int depth) {
    std::string text;
    do {
      text +=
          depth > 0 && below(8) == 0
              ? filled(pick({"$(L)", "\"$(L)\"", "`L`", "<(L)", "$(echo W)", "${v:-W}"}), depth)
              : pick({"a",       "b",      "ab",   "a",        "'a b'",    "\"a b\"", "''",
                      "\\ ",     "\\'",    "$v",   "\"$v\"",   "${v}",     "${v%a}",  "*",
                      "a*",      "?",      "[ab]", "[!a]",     "'*'",      "\\*",     "{a,b}",
                      "{a,}",    "{1..2}", "{a}",  "$'a\\tb'", "$'\\x61'", "'$(px)'", "\"\\$(px)\"",
                      "\"\\a\"", "#",      "=",    "$((1+1))", "\";px\""});
    } while (below(3) == 0);
    return text;
  }

  std::mt19937 random_{1};
};

/// Runs `body` in bash for each text, as `$text`, and returns what each wrote to descriptor 9.
Texts through_bash(const Scratch& scratch, const Texts& texts, const std::string& body) {
  scratch.write("texts", policy::join(texts, std::string_view("\0", 1)) + '\0');
  scratch.write("driver", "number=0; while IFS= read -r -d '' text; do (" + body +
                              "\n) </dev/null 9>>out/$number; ((++number)); done < texts");
  std::filesystem::create_directory(scratch.path("out"));
  // Background jobs hold descriptor 8, so the pipe ends only when they have.
  const std::string line =
      "cd " + scratch.path() +
      " && env -i PATH=\"$PATH\" bash --norc driver 8>&1 >/dev/null 2>&1 | cat";
  EXPECT_EQ(std::system(line.c_str()), 0);
  Texts results;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    results.push_back(scratch.read("out/" + std::to_string(at)));
  }
  return results;
}

bool reads_path(const shell::Analysis& analysis, const std::string& path) {
  return std::ranges::any_of(analysis.parts, [&](const shell::Part& part) {
    return std::ranges::any_of(part.effects, [&](const policy::Effect& effect) {
      return effect.access == policy::Effect::Access::read && effect.target == path;
    });
  });
}

bool may_run(const shell::Analysis& analysis, const std::string& program) {
  return std::ranges::any_of(analysis.parts, [&](const shell::Part& part) {
    const auto names_it = [&](const std::string& line) { return line.starts_with(program); };
    return names_it(part.written) || std::ranges::any_of(part.unwrapped, names_it) ||
           (!part.literal && !part.read_only);
  });
}

TEST(ShellPeers, BashRunsAndReadsNothingThatWeMissed) {
  const Scratch scratch;
  const std::string root = scratch.path("work");
  MemoryFiles files;
  for (const std::string name : {"a", "b", "ab", "a b", ".b"}) {
    files.file(scratch.write("work/" + name, ""));
  }
  const policy::Places places{.home = root, .start_directory = root, .workspace = {root}};
  const auto analyse = [&](const std::string& text) {
    return shell::analyse(text, root, places, files);
  };
  ScriptMaker maker;
  Texts texts;
  while (texts.size() < samples(600)) {
    std::string text = maker.script();
    const shell::Analysis analysis = analyse(text);
    const bool writes = std::ranges::any_of(analysis.parts, &shell::Part::redirects_to_file);
    if (analysis.understood && !writes) texts.push_back(std::move(text));
  }
  // With no PATH, every program is this stub.
  const Texts runs = through_bash(scratch, texts, R"(
    command_not_found_handle() { local IFS=$'\1'; printf '%s\2' "${*//$'\n'/$'\3'}" >&9; return $((${#2} % 2)); }
    cd work; PATH=/nowhere; eval -- "$text")");

  int files_read = 0;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    const shell::Analysis analysis = analyse(texts[at]);
    const bool read_only = std::ranges::all_of(analysis.parts, &shell::Part::read_only);
    std::string log = runs[at];
    std::ranges::replace(log, '\3', '\n');
    for (std::string_view run : policy::split(log, '\2')) {
      const std::string program(shell::take_until(run, '\1'));
      EXPECT_TRUE(may_run(analysis, program)) << texts[at] << "\nran " << program;
      if (!read_only) continue;
      EXPECT_TRUE(program == "tac" || program == "seq") << texts[at] << "\nran " << program;
      for (const std::string_view file : policy::split(program == "tac" ? run : "", '\1')) {
        if (file.starts_with('-') || file.starts_with("/dev/fd/")) continue;
        ++files_read;
        EXPECT_TRUE(reads_path(analysis, policy::path_from(root, file)))
            << texts[at] << "\nread " << file;
      }
    }
  }
  EXPECT_GT(files_read, 100);
  const std::filesystem::directory_iterator left(root);
  EXPECT_EQ(std::distance(begin(left), end(left)), 5) << "a script wrote a file";
}

int count_commands(const shell::Command& command) {
  const bool is_simple = command.kind == shell::Command::Kind::simple;
  int count = is_simple && !(command.words.empty() && command.assignments.empty()) ? 1 : 0;
  const auto add_word = [&](const shell::Word& word) {
    for (const shell::Piece& piece : word) {
      for (const shell::Command& script : piece.scripts) count += count_commands(script);
    }
  };
  std::ranges::for_each(command.words, add_word);
  for (const shell::Assignment& assignment : command.assignments) add_word(assignment.value);
  for (const shell::Redirection& redirection : command.redirections) add_word(*redirection.target);
  for (const shell::Command& child : command.children) count += count_commands(child);
  return count;
}

TEST(ShellPeers, ShfmtFindsTheSameCommands) {
  Texts texts = commands_labelled("safe");
  std::erase_if(texts, [](const std::string& text) { return !shell::has_any_of(text, "$`<(;\n"); });
  ScriptMaker maker;
  for (const std::size_t wanted = texts.size() + samples(150); texts.size() < wanted;) {
    std::string text = maker.script();
    // Unlike bash, shfmt takes a carriage return for a blank, and `''#` for a comment.
    if (shell::parse(text).understood && !shell::has_any_of(text, "\r#")) texts.push_back(text);
  }
  const Texts trees = through_bash(Scratch(), texts, R"(shfmt -ln bash --to-json <<< "$text" >&9)");
  std::size_t refused = 0;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    refused += trees[at].empty() ? 1 : 0;
    if (trees[at].empty()) continue;
    const auto count = std::ranges::count_if(policy::split(trees[at], '\n'), [](auto line) {
      return shell::has_listed_text(line, R"("CallExpr" "DeclClause" "TestClause")");
    });
    EXPECT_EQ(count_commands(shell::parse(texts[at]).root), count) << texts[at];
  }
  EXPECT_LT(refused * 20, texts.size()) << "is shfmt installed?";
}

/// Adds a command for each option that takes a value, with that value missing.
void add_option_trials(const shell::Program& program, Texts& trials) {
  std::string command;
  for (std::string_view names : policy::split(program.names, ' ')) {
    command.append(shell::take_until(names, '|')) += ' ';
  }
  const std::string options =
      std::string(program.options) + " " + std::string(program.shared_options);
  for (const std::string_view option : policy::split(options, ' ')) {
    const auto mark = option.find_first_of("=?:");
    if (mark == std::string_view::npos || option[mark] != '=') continue;
    const bool is_long = option.starts_with("--");
    for (std::string_view names = option.substr(0, mark).substr(is_long ? 2 : 1); !names.empty();) {
      const std::string_view name = is_long ? shell::take_until(names, '|') : names.substr(0, 1);
      if (!is_long) names.remove_prefix(1);
      trials.push_back(command + (is_long ? "--" : "-") + std::string(name));
    }
  }
}

// If the table takes a flag for an option with a value, the path after it goes unchecked.
TEST(ShellPeers, ProgramsWantAValueWhereTheTableSaysSo) {
  Texts trials;
  for (const auto section : {shell::readers(), shell::git_readers()}) {
    for (const shell::Program& program : section) {
      // These have no usual message for a missing value.
      if (shell::starts_with_listed(program.names, "sh| set time xxd ps") ||
          program.names.starts_with("git stash"))
        continue;
      add_option_trials(program, trials);
    }
  }
  const Texts errors = through_bash(Scratch(), trials, R"(
    export HOME=$PWD
    [ -d .git ] || { git init -q && git -c user.name=a -c user.email=a commit -q --allow-empty -m a; }
    $text 2>&9)");
  for (std::size_t at = 0; at < errors.size(); ++at) {
    EXPECT_TRUE(shell::has_listed_text(
        policy::lower(errors[at]), "require missing lacks takes unrecognized unknown usage: found"))
        << trials[at] << ": " << errors[at];
  }
}

TEST(ShellPeers, SedFindsNothingToForbidInScriptsThatWeAccept) {
  ScriptMaker maker;
  Texts texts;
  while (texts.size() < samples(100)) {
    std::string text;
    for (int pieces = 2 + maker.below(9); pieces > 0; --pieces) {
      text += maker.pick({"s/",  "s/",        "/",   "/", "/",  "s|", "|", "y/",  "[", "]",
                          "[^",  "[:alpha:]", "\\",  ";", "\n", " ",  "{", "}",   "p", "g",
                          "w x", "e",         "r x", "1", ",",  ":a", "a", "i\\", "b", "#"});
    }
    if (!shell::has_any_of(text, "wer")) continue;
    if (analysis_of("sed '" + text + "'").parts[0].read_only) texts.push_back(std::move(text));
  }
  // In its sandbox, sed refuses a script with `e`, `r` or `w` before it runs any of it.
  const Texts errors = through_bash(Scratch(), texts, R"(sed --sandbox -n -e "$text" 2>&9)");
  for (std::size_t at = 0; at < texts.size(); ++at) {
    EXPECT_FALSE(shell::has_text(errors[at], "sandbox")) << texts[at];
  }
}

}  // namespace
}  // namespace autogate::test
