#include "policy/shell/state.hpp"

#include <algorithm>
#include <utility>

#include "policy/shell/vocabulary.hpp"

namespace autogate::policy::shell {
namespace {

constexpr std::size_t most_directories = 8;
constexpr std::size_t most_variables = 64;

Field either_value(const Field* one, const Field* other, const std::string& name) {
  Field either{.text = "$" + name, .value = Field::Value::secret};
  if (one == nullptr || other == nullptr) return either;
  if (one->known() && other->known() && one->text == other->text) return *one;
  either.value = std::max({one->value, other->value, Field::Value::text});
  return either;
}

}  // namespace

std::string joined(Fields fields) {
  std::string text;
  for (const Field& field : fields) text.append(field.text) += ' ';
  if (!text.empty()) text.pop_back();
  return text;
}

const std::vector<std::string>& State::directories() const {
  static const std::vector<std::string> anywhere;
  return directories_ ? *directories_ : anywhere;
}

void State::move_to(std::vector<std::string> directories) {
  if (directories.size() > most_directories) directories.clear();
  directories_ = std::make_shared<const std::vector<std::string>>(std::move(directories));
}

const Field* State::variable(std::string_view name) const {
  if (!variables_) return nullptr;
  const auto entry = variables_->find(name);
  return entry == variables_->end() ? nullptr : entry->second.get();
}

bool State::assign(const std::string& name, Field value) {
  auto all = variables_ ? std::make_shared<Variables>(*variables_) : std::make_shared<Variables>();
  (*all)[name] = std::make_shared<const Field>(std::move(value));
  if (all->size() > most_variables) return false;
  variables_ = std::move(all);
  return true;
}

State State::unreachable() const {
  State copy = *this;
  copy.reachable_ = false;
  return copy;
}

State State::merged(const State& other) const {
  if (reachable_ != other.reachable_) return reachable_ ? *this : other;
  State both = *this;
  if (variables_ != other.variables_) both.variables_ = merged_variables(other);
  if (directories_ == other.directories_) return both;
  std::vector<std::string> all = directories();
  for (const std::string& directory : other.directories()) {
    if (std::ranges::find(all, directory) == all.end()) all.push_back(directory);
  }
  if (directories().empty() || other.directories().empty()) all.clear();
  both.move_to(std::move(all));
  return both;
}

std::shared_ptr<const State::Variables> State::merged_variables(const State& other) const {
  auto all = std::make_shared<Variables>();
  for (const State* side : {this, &other}) {
    if (side->variables_) all->insert(side->variables_->begin(), side->variables_->end());
  }
  for (auto& [name, value] : *all) {
    const Field* ours = variable(name);
    const Field* theirs = other.variable(name);
    if (ours != theirs) value = std::make_shared<const Field>(either_value(ours, theirs, name));
  }
  return all;
}

bool State::holds_in(const State& later) const {
  return directories() == later.directories() &&
         (!variables_ || std::ranges::all_of(*variables_, [&](const auto& entry) {
           return later.variable(entry.first) == entry.second.get();
         }));
}

bool is_public_variable(std::string_view name) {
  return is_listed(name,
                   "HOME PWD OLDPWD PATH USER LOGNAME SHELL HOSTNAME OSTYPE HOSTTYPE MACHTYPE TERM "
                   "LANG LC_ALL TZ TMPDIR EDITOR COLUMNS LINES BASH_VERSION ZSH_VERSION UID EUID "
                   "PPID SHLVL RANDOM SECONDS LINENO CI NODE_ENV NODE_PATH VIRTUAL_ENV PYTHONPATH "
                   "CONDA_DEFAULT_ENV CONDA_PREFIX GOPATH GOROOT JAVA_HOME CARGO_HOME");
}

bool is_harmless_export(std::string_view name, const Field& value) {
  if (!value.known()) return false;
  if (is_listed(name, "PAGER GIT_PAGER")) return value.text.empty() || value.text == "cat";
  // A locale or a time zone can also be given as the path of a file.
  const bool is_path =
      has_text(value.text, "..") || value.text.starts_with('/') || value.text.starts_with(':');
  // In some other encodings a quote or a backslash can be the second half of a character.
  const bool is_locale = is_listed(value.text, "C POSIX") || value.text.ends_with(".UTF-8");
  return !is_path && (is_listed(name, "LANG LC_ALL LC_CTYPE LC_COLLATE LC_TIME LC_NUMERIC")
                          ? is_locale
                          : is_listed(name,
                                      "TZ TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR "
                                      "GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT"));
}

bool is_private_variable(std::string_view name) {
  if (std::ranges::any_of(name, is_lower)) {
    constexpr std::string_view special_to_zsh =
        "path cdpath fpath manpath mailpath module_path argv options commands aliases functions";
    return !is_listed(name, special_to_zsh) && !name.starts_with("npm_") &&
           !name.ends_with("_proxy");
  }
  // Upper case is the environment's, so only names made of everyday words are trusted.
  do {
    const std::string_view word = take_until(name, '_');
    if (word.size() != 1 &&
        !is_listed(word,
                   "FILE FILES DIR SRC ROOT REPO PROJECT TARGET NAME PATTERN BASE BRANCH COMMIT "
                   "SHA REV COUNT TOTAL LINE START END OLD NEW OUT INPUT PKG TEST DOCS LOG")) {
      return false;
    }
  } while (!name.empty());
  return true;
}

}  // namespace autogate::policy::shell
