#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/store/conversations.hpp"

namespace autogate::store {

enum class Choice { reject, allow_once, switch_to_default, allow_always };

[[nodiscard]] std::string_view name_of(Choice choice);
[[nodiscard]] std::optional<Choice> choice_named(std::string_view name);

struct Answer {
  Choice choice = Choice::reject;
  std::string by;
};

/// A question about one call, and in time its answer.
struct Approval {
  std::string id;    ///< Short enough to type. Set by `open`.
  std::string call;  ///< The audit log's id.
  Conversation conversation;
  std::string fingerprint;
  std::string server;
  std::string tool;
  std::string kind;
  std::string arguments;  ///< Redacted JSON.
  std::string cause;      ///< Why it is asked, as a name such as `ask_rule`.
  std::string reason;     ///< The same, for people.
  std::vector<Choice> choices;
  std::vector<std::string> rules_to_save;   ///< By `allow_always`.
  std::vector<std::string> rules_restored;  ///< By `switch_to_default`.
  bool approver_only = false;
  bool listed = false;  ///< Pending: shown to approvers, and not on the client's own screen.
  std::chrono::system_clock::time_point created;
  std::chrono::system_clock::time_point expires;
  std::optional<Answer> answer;

  [[nodiscard]] bool is_pending() const { return listed && !answer; }
  [[nodiscard]] bool offers(Choice choice) const;
  [[nodiscard]] std::vector<std::string> choice_names() const;
};

/// `{"approvals": [...]}`, as the command line and the API give it.
[[nodiscard]] std::string to_listing(const std::vector<Approval>& approvals);

class ChangeWatcher;

class Approvals {
 public:
  explicit Approvals(std::shared_ptr<Records> records);
  ~Approvals();

  /// Stores it, under a new id unless it has one. A listed approval takes the id of an unanswered
  /// listed one for the same call of the same principal.
  Task<Approval> open(Approval approval);
  Task<std::optional<Approval>> find(std::string id);
  /// Listed and unanswered, oldest first.
  Task<std::vector<Approval>> pending();
  /// Changes when `pending` may have, other than by expiry. Costs no I/O. Empty: unknown.
  [[nodiscard]] std::optional<std::uint64_t> revision() const;

  /// False if it is gone, is already answered, or does not offer that choice.
  Task<bool> answer(std::string id, Answer answer);
  /// Waits until it is answered or gone, whichever process or replica does that. A store
  /// that is away meanwhile does not end the wait.
  Task<mcp::Wake> wait(std::string id, mcp::Deadline deadline, std::stop_token stop);

  /// Deletes and returns it, atomically, if it is that principal's and for that very call.
  Task<std::optional<Approval>> spend(std::string id, std::string principal,
                                      std::string fingerprint);
  /// The same for the listed approval of that call, if it has been answered.
  Task<std::optional<Approval>> spend_answered(std::string principal, std::string fingerprint);

  /// Says that a person is watching; it lapses within seconds unless it is repeated.
  Task<> mark_watched();
  /// Takes back this process's mark.
  Task<> stop_watching();
  Task<bool> watched();

 private:
  Task<Approval> insert(Approval approval);
  Task<std::optional<Approval>> supersede(std::string id, Approval approval);
  Task<std::optional<Approval>> remove_if(std::string id,
                                          std::function<bool(const Approval&)> fits);

  std::shared_ptr<Records> records_;
  std::unique_ptr<ChangeWatcher> watcher_;
};

}  // namespace autogate::store
