#include <algorithm>
#include <memory>
#include <utility>

#include "policy/shell/guard.hpp"
#include "policy/shell/judges/judges.hpp"
#include "policy/text.hpp"

namespace autogate::policy::shell {
namespace {

constexpr int deepest_find_expression = 32;
constexpr std::size_t most_find_names = 32;

/// What is known of the files for which an expression is true.
struct Selection {
  std::vector<std::string> names;  ///< Empty: any.
  bool everything = true;
  bool may_be_links = true;

  [[nodiscard]] Selection either(Selection other) const {
    if (names.empty() || names.size() + other.names.size() > most_find_names) other.names.clear();
    if (!other.names.empty()) other.names.insert(other.names.end(), names.begin(), names.end());
    return {std::move(other.names), everything && other.everything,
            may_be_links || other.may_be_links};
  }
};

std::string in_any_case(std::string_view glob) {
  std::string both;
  for (const char c : lower(glob)) {
    both +=
        is_lower(c) ? std::string{'[', c, static_cast<char>(c - 'a' + 'A'), ']'} : std::string{c};
  }
  return both;
}

class FindExpression {
 public:
  FindExpression(Step& step, Fields words) : step_(step), left_(words) {}

  void judge() {
    for (const Field& word : left_) step_.require(word.known());
    while (take("-P")) {
    }
    while (take("-L -H")) step_.doubt();
    for (; !left_.empty() && !at_expression(); left_ = left_.subspan(1)) {
      step_.touch(Effect::Access::list, left_[0]);
      roots_known_ &= left_[0].known();
      roots_.push_back(left_[0].text);
    }
    if (roots_.empty()) step_.touch(Effect::Access::list, {.text = roots_.emplace_back(".")});
    Selection all = alternatives({}, 0);
    while (take(") ,")) {
      step_.doubt();
      all = alternatives({}, 0);
    }
    if (!acts_) print(all, '\n');
    step_.output = {};
    if (printed_ && prints_only_paths_) step_.output.found = found(*printed_, separator_);
  }

 private:
  [[nodiscard]] bool at_expression() const {
    return left_[0].text.starts_with('-') || is_listed(left_[0].text, "( ! ) ,");
  }
  [[nodiscard]] bool at(std::string_view words) const {
    return !left_.empty() && is_listed(left_[0].text, words);
  }
  const Field& next() {
    static const Field missing;
    if (left_.empty()) return missing;
    const Field& word = left_[0];
    left_ = left_.subspan(1);
    step_.require(!word.matched);
    return word;
  }
  bool take(std::string_view words) { return at(words) && next().known(); }

  Selection alternatives(const Selection& given, int depth) {
    Selection any = conjunction(given, depth);
    while (take("-o -or")) {
      Selection rest = given;
      rest.everything = false;
      any = any.either(conjunction(std::move(rest), depth));
    }
    return any;
  }

  Selection conjunction(Selection files, int depth) {
    while (!left_.empty() && !at("-o -or ) ,") && step_.walker.spend(files.names.size() * 64)) {
      bool negated = false;
      while (take("! -not")) negated = true;
      Selection narrower = primary(files, depth);
      if (negated) {
        files.everything = false;
      } else {
        files = std::move(narrower);
      }
    }
    return files;
  }

  Selection primary(Selection files, int depth) {
    const std::string& name = next().text;
    if (name == "(" && depth < deepest_find_expression) {
      files = alternatives(files, depth + 1);
      step_.require(take(")"));
    } else if (name == "-name" || name == "-iname") {
      const std::string& glob = next().text;
      files.everything &= glob == "*";
      const bool is_simple = !glob.empty() && glob.size() < 256 && !has_any_of(glob, "[{\\/");
      if (is_simple) files.names = {name == "-name" ? glob : in_any_case(glob)};
    } else if (name == "-type") {
      const std::string& types = next().text;
      files.everything &= has_any_of(types, "fd");
      files.may_be_links &= has_text(types, "l");
    } else if (is_listed(name, "-maxdepth -mindepth -printf -regextype")) {
      const bool is_one = next().text == "1";
      if (name == "-maxdepth") shallow_ = is_one;
      if (name == "-printf") print_other();
    } else if (is_listed(name,
                         "-path -ipath -wholename -iwholename -regex -iregex -lname -size -mtime "
                         "-mmin -atime -amin -ctime -cmin -newermt -perm -user -group -uid -gid "
                         "-links -inum -xtype")) {
      next();
      files.everything = false;
    } else if (is_listed(name, "-newer -anewer -cnewer -samefile")) {
      step_.touch(Effect::Access::list, next());
      files.everything = false;
    } else if (is_listed(name, "-empty -executable -readable -writable -prune -false -quit")) {
      files.everything = false;
    } else if (!is_listed(name, "-a -and -true -depth -xdev -mount -daystart -noleaf")) {
      act(name, files);
    }
    return files;
  }

  void act(std::string_view name, Selection& files) {
    if (name == "-print" || name == "-print0") return print(files, name == "-print" ? '\n' : '\0');
    print_other();
    if (is_listed(name, "-exec -execdir -ok -okdir")) {
      step_.require(name == "-exec");
      // These ask before each file.
      files.everything &= !name.starts_with("-ok");
      execute(files);
      files.everything = false;
    } else if (name == "-delete") {
      // Like `rm *`, this leaves the project's directories.
      const auto is_ours = [this](const std::string& root) { return step_.is_in_workspace(root); };
      if (shallow_ && std::ranges::all_of(roots_, is_ours)) files.everything = false;
      const Field all = paths(files);
      guard_removal(step_, all, true);
      step_.touch(Effect::Access::edit, all);
    } else if (is_listed(name, "-fprint -fprint0 -fprintf -fls")) {
      step_.touch(Effect::Access::write, next());
      step_.doubt();
    } else {
      step_.require(name == "-ls");
      files.everything = false;
    }
  }

  void execute(const Selection& files) {
    std::vector<Field> command;
    while (!left_.empty()) {
      const Field& word = next();
      if (word.text == ";" ||
          (word.text == "+" && !command.empty() && command.back().text == "{}")) {
        break;
      }
      command.push_back(word.text == "{}" ? paths(files) : word);
      if (word.text != "{}" && has_text(word.text, "{}")) command.back().value = Field::Value::text;
    }
    const State here = step_.state;
    step_.close_input();
    step_.part.literal = false;
    step_.run(command);
    step_.state = here;
  }

  void print(const Selection& files, char separator) {
    acts_ = true;
    prints_only_paths_ &= !printed_ || separator == separator_;
    printed_ = printed_ ? printed_->either(files) : files;
    separator_ = separator;
  }

  void print_other() {
    acts_ = true;
    prints_only_paths_ = false;
  }

  std::shared_ptr<const Found> found(const Selection& files, char separator) {
    for (const std::string& root : roots_) roots_known_ &= step_.walker.spend(32 + root.size());
    if (!roots_known_) return nullptr;
    return std::make_shared<const Found>(Found{.roots = roots_,
                                               .directories = step_.state.directories(),
                                               .names = files.names,
                                               .everything = files.everything,
                                               .may_be_links = files.may_be_links,
                                               .separator = separator});
  }

  Field paths(const Selection& files) {
    auto all = roots_known_ ? found(files, '\0') : nullptr;
    const auto value = all ? Field::Value::found : Field::Value::text;
    return {.text = "{}", .value = value, .found = std::move(all)};
  }

  Step& step_;
  Fields left_;
  std::vector<std::string> roots_;
  bool roots_known_ = true;
  bool shallow_ = false;
  bool acts_ = false;
  bool prints_only_paths_ = true;
  std::optional<Selection> printed_;
  char separator_ = '\n';
};

}  // namespace

void judge_find(Step& step, const Invocation& call) {
  FindExpression(step, call.arguments).judge();
}

}  // namespace autogate::policy::shell
