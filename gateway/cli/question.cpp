#include "gateway/cli/question.hpp"

#include <array>
#include <iostream>
#include <set>

#include <pwd.h>
#include <unistd.h>

#include "gateway/cli/shown_call.hpp"
#include "gateway/cli/terminal.hpp"
#include "gateway/gate/wording.hpp"
#include "gateway/store/background.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

using store::Choice;

constexpr std::chrono::milliseconds keyboard_interval(50);
constexpr std::chrono::seconds store_interval(1);

struct AnswerKey {
  Choice choice;
  std::string_view letter;
  std::string_view word;
  std::string_view done;
};

constexpr std::array<AnswerKey, 4> answer_keys{{
    {Choice::allow_once, "y", "yes", "Approved, for one call."},
    {Choice::reject, "n", "no", "Rejected."},
    {Choice::allow_always, "a", "always", "Approved; the rule is saved when the call runs."},
    {Choice::switch_to_default, "d", "default", "Approved; the mode changes when the call runs."},
}};

std::string menu(const store::Approval& approval, bool is_whole, std::size_t width) {
  std::string text;
  std::vector<std::string_view> letters;
  const auto offer = [&](std::string_view letter, std::string_view effect) {
    text += labelled("  " + std::string(letter) + "  ", effect, width);
    letters.push_back(letter);
  };
  for (const AnswerKey& key : answer_keys) {
    if (approval.offers(key.choice)) offer(key.letter, gate::choice_in_words(key.choice, approval));
  }
  if (!is_whole) offer("v", "view all of the call");
  offer("s", "skip: leave it pending");
  return text + "Allow this call? [" + policy::join(letters, "/") + "] ";
}

std::string user_name() {
  const passwd* user = getpwuid(getuid());
  return user == nullptr ? std::to_string(getuid()) : user->pw_name;
}

void require_terminal() {
  if (!stdin_is_terminal()) {
    throw std::runtime_error("approve reads its answer from a terminal, never from a pipe or file");
  }
}

enum class Ending { answered, skipped, gone, input_ended };

class Interview {
 public:
  /// With `watching`, gateways hold their calls for as long as this goes on.
  Interview(store::Approvals& approvals, bool watching, std::stop_token stop)
      : approvals_(approvals), watching_(watching), stop_(std::move(stop)) {}

  mcp::Task<Ending> ask(store::Approval approval) {
    const std::size_t width = terminal_width().value_or(100);
    ShownCall shown = show_call(approval, width, false);
    // In a queue, a key pressed for the last question must not answer this one.
    if (watching_) discard_typed_input();
    std::cout << shown.text << menu(approval, shown.is_whole, width) << std::flush;
    while (co_await await_line(approval.id)) {
      const std::optional<std::string> typed =
          stop_.stop_requested() ? std::nullopt : read_answer();
      if (!typed) co_return Ending::input_ended;
      if (typed == "s" || (typed == "" && !watching_)) co_return Ending::skipped;
      for (const AnswerKey& key : answer_keys) {
        if (!approval.offers(key.choice) || (typed != key.letter && typed != key.word)) continue;
        co_return co_await give(approval.id, key);
      }
      if (typed == "v") std::cout << (shown = show_call(approval, width, true)).text;
      std::cout << menu(approval, shown.is_whole, width) << std::flush;
    }
    co_return Ending::gone;
  }

  /// Empty once the input has ended.
  mcp::Task<std::optional<store::Approval>> await_approval() {
    while (!stop_.stop_requested()) {
      if (co_await time_to_look()) {
        std::vector<store::Approval> pending = co_await approvals_.pending();
        for (store::Approval& approval : pending) {
          if (!met_.insert(approval.call + approval.id).second) continue;
          if (!approval.approver_only) co_return std::move(approval);
          std::cout << "Approval " << approval.id << " is for an approver, in the console.\n";
        }
      }
      if (answer_is_ready() && !read_answer()) break;
      co_await store::doze(keyboard_interval);
    }
    co_return std::nullopt;
  }

  void look_again() { next_look_ = {}; }

 private:
  /// Whether the approvals may have changed. Renews the mark of watching when that is due.
  mcp::Task<bool> time_to_look() {
    const bool is_due = mcp::Clock::now() >= next_look_;
    if (is_due) next_look_ = mcp::Clock::now() + store_interval;
    if (is_due && watching_) co_await approvals_.mark_watched();
    const std::optional<std::uint64_t> revision = approvals_.revision();
    co_return std::exchange(seen_, revision) != revision || is_due;
  }

  /// False if the approval goes away first.
  mcp::Task<bool> await_line(std::string id) {
    while (!stop_.stop_requested() && !answer_is_ready()) {
      if (co_await time_to_look()) {
        const std::optional<store::Approval> approval = co_await approvals_.find(id);
        if (!approval || !approval->is_pending()) co_return false;
      }
      co_await store::doze(keyboard_interval);
    }
    co_return true;
  }

  mcp::Task<Ending> give(std::string id, AnswerKey key) {
    // The same call may have come again meanwhile, under settings that demand an approver.
    const std::optional<store::Approval> latest = co_await approvals_.find(id);
    if (!latest || latest->approver_only) co_return Ending::gone;
    store::Answer answer{.choice = key.choice, .by = user_name()};
    if (!co_await approvals_.answer(id, std::move(answer))) co_return Ending::gone;
    std::cout << styled(key.choice == Choice::reject ? Style::red : Style::green, key.done);
    if (key.choice != Choice::reject) std::cout << " If it was refused, have the agent repeat it.";
    std::cout << '\n';
    co_return Ending::answered;
  }

  store::Approvals& approvals_;
  bool watching_;
  std::stop_token stop_;
  std::set<std::string> met_;  ///< A skipped call is shown again when the agent repeats it.
  std::optional<std::uint64_t> seen_;
  mcp::Deadline next_look_;
};

void report(Ending ending) {
  if (ending == Ending::gone) {
    std::cout << "\nIt has been answered elsewhere, withdrawn, or has expired.\n";
  } else if (ending == Ending::skipped) {
    std::cout << "Left pending.\n";
  } else if (ending == Ending::input_ended) {
    std::cout << '\n';
  }
}

}  // namespace

mcp::Task<bool> approve_one(store::Approvals& approvals, std::string id) {
  require_terminal();
  std::optional<store::Approval> approval = co_await approvals.find(policy::lower(id));
  const std::string name = "approval " + policy::printable(id);
  if (!approval || !approval->listed) {
    throw std::runtime_error("there is no pending " + name +
                             ": it may have expired or been used; `autogate approvals` lists them");
  }
  if (approval->answer) throw std::runtime_error(name + " has already been answered");
  if (approval->approver_only) {
    throw std::runtime_error(name + " is for an approver, who answers it in the console");
  }
  Interview interview(approvals, false, std::stop_token());
  const Ending ending = co_await interview.ask(std::move(*approval));
  report(ending);
  co_return ending == Ending::answered;
}

mcp::Task<> approve_all(store::Approvals& approvals, std::stop_token stop) {
  require_terminal();
  Interview interview(approvals, true, stop);
  co_await approvals.mark_watched();
  for (Ending ending = Ending::skipped; ending != Ending::input_ended;) {
    std::cout << styled(Style::dim, "Waiting for calls that need approval. Ctrl-C ends.") << '\n'
              << std::flush;
    std::optional<store::Approval> approval = co_await interview.await_approval();
    if (!approval) break;
    ending = co_await interview.ask(std::move(*approval));
    report(ending);
    interview.look_again();
  }
  co_await approvals.stop_watching();
}

}  // namespace autogate::cli
