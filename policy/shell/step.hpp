#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/shell/walker.hpp"

namespace autogate::policy::shell {

/// One simple command while it is being judged. It starts out read-only.
class Step {
 public:
  /// Where a command that another one starts will run.
  enum class Site { here, elsewhere };

  Step(Walker& walker, const State& state, const Stream& input)
      : walker(walker), state(state), before_(state), input_(&input) {}
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;

  /// Judges the program that `command` names. A wrapper calls this again with what it wraps.
  void run(Fields command);
  /// Judges a command on another machine, for the guard and for rules on commands alone.
  void run_elsewhere(Fields command);
  /// The same for a command line, whose findings become this part's.
  void run_line(std::string_view line, Site site = Site::here);
  void redirect(const std::vector<Redirection>& redirections);
  void assign(const std::string& name, Field value);
  /// Where `cd target` leads from each place where the shell may be.
  [[nodiscard]] std::vector<std::string> directories_at(const Field& target) const;
  /// Makes a program, but not the shell, work in `directory`.
  void work_in(const Field& directory);
  /// Hands the part to the walker.
  Outcome finish() &&;

  /// It is read-only only if `condition` holds.
  void require(bool condition) { part.read_only &= condition; }
  void doubt() { part.read_only = false; }
  /// For a program that is not meant to run others, and does: no rule on it is to cover that.
  void escape_allow_rules() { part.read_only = part.literal = false; }

  /// Records an effect on a path, wherever the shell may be.
  void touch(Effect::Access access, const Field& path, const Scope& scope = {});
  void touch_glob(Effect::Access access, std::string_view pattern,
                  Effect::Reach reach = Effect::Reach::itself);
  void fetch(const Field& url);
  void notice_own_state(const Field& word);
  /// Records that it may write any path that these words mention, even inside a script.
  void suspect_words(Fields suspects);
  /// Records a finding of the guard, and the words that a rule must spell to lift it.
  void endanger(std::string_view consequence, std::initializer_list<const Field*> because);
  /// Adds a spelling for deny and ask rules.
  void spell(std::string spelling);

  /// The normal, absolute form of `path` if every `cd` worked. Empty if that is unknown.
  [[nodiscard]] std::string likely_path(std::string_view path) const;
  [[nodiscard]] bool is_in_workspace(std::string_view path) const;
  [[nodiscard]] const Stream& input() const { return *input_; }
  void close_input();
  [[nodiscard]] Fields arguments() const { return words.subspan(1); }
  /// Whether the shell runs it itself, with no wrapper or directory in front.
  [[nodiscard]] bool is_direct() const { return programs_ == 1 && words[0].text == name; }

  Walker& walker;
  Part part{.read_only = true};
  State state;            ///< As the program sees it.
  Fields words;           ///< Of the innermost program so far.
  std::string_view name;  ///< That program's, without its directory.
  Stream output;
  std::optional<State> after;  ///< The shell's state on success, where the command changes it.
  bool may_fail = true;

 private:
  void add_effect(Effect effect);
  void touch_found(Effect::Access access, const Field& paths, Effect::Reach reach);
  void redirect_file(const Redirection& redirection);
  void absorb_parts(std::size_t first, Site site);

  const State& before_;
  const Stream* input_;
  Stream redirected_input_;
  bool output_diverted_ = false;
  bool may_not_start_ = false;
  int programs_ = 0;
};

/// Makes what `inner` does count as done by `outer`.
void absorb(Part& outer, Part inner);

}  // namespace autogate::policy::shell
