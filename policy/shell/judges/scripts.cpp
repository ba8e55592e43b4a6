#include <algorithm>
#include <string>
#include <utility>

#include "policy/shell/judges/judges.hpp"

namespace autogate::policy::shell {
namespace {

/// Records the files that a sed script reads and writes, and the commands that it runs.
class SedScript {
 public:
  SedScript(Step& step, std::string_view text) : step_(step), left_(text) {}

  /// False if it is beyond us.
  bool follow() {
    for (skip(" \t\n;"); !left_.empty(); skip(" \t\n;")) {
      if (!address() || (take(',') && !address())) return false;
      skip(" !");
      if (left_.empty() || !command()) return false;
    }
    return true;
  }

 private:
  bool command() {
    const char name = next();
    if (name == '{') return true;
    if (is_one_of(name, "aic")) return text();
    if (is_one_of(name, "rRwWe")) return reach_out(name);
    if (is_one_of(name, ":btT")) {
      skip(" ");
      left_.remove_prefix(leading_name(left_).size());
    } else if (name == 's' || name == 'y') {
      const char delimiter = left_.empty() ? '\n' : next();
      if (!is_one_of(delimiter, "/|#@,:!%~_;") || !delimited(delimiter, name == 's') ||
          !delimited(delimiter, false)) {
        return false;
      }
      if (name == 's') skip("gpiImM0123456789");
      if (name == 's' && take('w')) return reach_out('w');
    } else if (is_one_of(name, "qQl")) {
      skip(" 0123456789");
    } else if (!is_one_of(name, "}=dDgGhHnNpPxzF")) {
      return false;
    }
    skip(" \t");
    return left_.empty() || is_one_of(left_[0], ";\n}");
  }

  /// It ends with its line, unless a backslash continues that.
  bool text() {
    while (!left_.empty()) {
      const char c = next();
      if (c == '\n') break;
      if (c == '\\' && left_.empty()) return false;
      if (c == '\\') next();
    }
    return true;
  }

  bool reach_out(char name) {
    skip(" \t");
    const std::string rest(take_until(left_, '\n'));
    step_.doubt();
    if (name == 'e') {
      step_.run_line(rest);
      return false;
    }
    step_.touch(is_one_of(name, "rR") ? Effect::Access::read : Effect::Access::write,
                {.text = rest});
    return true;
  }

  bool address() {
    skip(" ");
    if (take('/')) {
      if (!delimited('/', true)) return false;
      skip("IM");
    } else if (!take('$')) {
      skip("0123456789+~");
    }
    skip(" ");
    return true;
  }

  bool delimited(char delimiter, bool is_regex) {
    while (!left_.empty() && left_[0] != '\n') {
      const char c = next();
      if (c == delimiter) return true;
      if (c == '\\' && (left_.empty() || next() == '\n')) return false;
      if (c == '[' && is_regex && !bracket()) return false;
    }
    return false;
  }

  /// A set, in which neither the delimiter nor a backslash means anything.
  bool bracket() {
    take('^');
    take(']');
    while (!left_.empty() && left_[0] != '\n') {
      const char c = next();
      if (c == ']') return true;
      if (c != '[') continue;
      if (take('.') || take('=')) return false;
      if (!take(':')) continue;
      left_.remove_prefix(leading_name(left_).size());
      if (!take(':') || !take(']')) return false;
    }
    return false;
  }

  char next() {
    const char c = left_[0];
    left_.remove_prefix(1);
    return c;
  }
  bool take(char c) { return left_.starts_with(c) && next() == c; }
  void skip(std::string_view set) {
    while (!left_.empty() && is_one_of(left_[0], set)) next();
  }

  Step& step_;
  std::string_view left_;
};

/// Where the string or regex that `text` starts with ends, if every awk agrees.
std::size_t awk_literal_size(std::string_view text) {
  bool in_set = false;
  for (std::size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == text[0]) return in_set ? 0 : at + 1;
    if (text[at] == '\\') {
      ++at;
    } else if (text[0] == '/' && text[at] == '[') {
      const std::string_view set = text.substr(at + 1);
      if (starts_with_listed(set, "] ^]") || in_set) return 0;
      in_set = true;
    } else if (text[at] == ']') {
      in_set = false;
    }
  }
  return 0;
}

/// Whether an awk program neither runs anything, nor opens files, nor reads the environment.
bool awk_only_prints(std::string_view text) {
  // After a slash that may divide or start a regex, we cannot tell code from strings any more, and
  // take all of it for code.
  bool blind = false;
  bool printing = false;
  int depth = 0;
  for (char last = '\n'; !text.empty();) {
    const char c = text[0];
    const std::string_view name = is_digit(c) ? text.substr(0, 1) : leading_name(text);
    std::size_t size = std::max<std::size_t>(1, name.size());
    // A number such as `1e5` or `0xA` may run into the name after it.
    if (has_listed_text(name, "system getline ENVIRON ARGV ARGC PROCINFO SYMTAB extension")) {
      return false;
    }
    printing |= has_text(name, "print");
    if (!blind && (c == '"' || c == '/')) {
      const std::size_t literal =
          c == '"' || is_one_of(last, "\n(,{};!~&|") ? awk_literal_size(text) : 0;
      blind = literal == 0;
      size = std::max(size, literal);
    } else if (!blind && c == '#') {
      text.remove_prefix(std::min(text.size(), text.find('\n')));
      continue;
    } else if (starts_with_listed(text, "|| >=")) {
      size = 2;
    } else if (c == '|' || c == '@' || text.starts_with("\\\n") || c == '\r' ||
               (c == '>' && printing && (blind || depth <= 0))) {
      return false;
    } else if (!blind && (c == ';' || c == '}' ||
                          (c == '\n' && (is_name_character(last) || is_one_of(last, "\")]"))))) {
      printing = false;
    }
    depth = name == "print" || name == "printf" ? 0 : depth + (c == '(') - (c == ')');
    if (c != ' ' && c != '\t') last = c;
    text.remove_prefix(size);
  }
  return true;
}

/// Whether a filter names nothing that reads the environment or another file.
bool jq_only_prints(std::string_view filter) {
  for (char last = ' '; !filter.empty();) {
    const std::string_view name = leading_name(filter);
    if (last != '.' && is_listed(name, "env ENV import include modulemeta get_search_list")) {
      return false;
    }
    const std::size_t size = std::max<std::size_t>(1, name.size());
    last = filter[size - 1];
    filter.remove_prefix(size);
  }
  return true;
}

template <typename Test>
bool require_scripts(Step& step, const Invocation& call, Test only_prints) {
  bool harmless = !call.has(Role::pattern_file);
  for (const Field* script : call.patterns)
    harmless &= script->known() && only_prints(script->text);
  step.require(harmless);
  if (!harmless) step.suspect_words(call.arguments);
  return harmless;
}

}  // namespace

void judge_sed(Step& step, const Invocation& call) {
  const auto is_followed = [&](std::string_view text) { return SedScript(step, text).follow(); };
  if (!require_scripts(step, call, is_followed)) step.escape_allow_rules();
}

void judge_awk(Step& step, const Invocation& call) { require_scripts(step, call, awk_only_prints); }

void judge_jq(Step& step, const Invocation& call) { require_scripts(step, call, jq_only_prints); }

}  // namespace autogate::policy::shell
