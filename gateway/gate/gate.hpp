#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "config/settings.hpp"
#include "gateway/models/classifier.hpp"
#include "gateway/store/store.hpp"
#include "policy/decide.hpp"

namespace autogate::gate {

using mcp::Task;

/// The principal of everything but `serve` with credentials.
inline constexpr std::string_view local_principal = "local";

struct Request {
  std::shared_ptr<const config::Settings> settings;
  store::Conversation conversation;
  policy::Call call;
  std::string definition;  ///< A digest of the tool's definition; saved rules hold only for it.
  std::optional<std::string> user_message;
  bool client_can_ask = false;
  bool delegated = false;  ///< A team gateway behind this one does the review.
  std::string traceparent;
  mcp::Deadline arrived = mcp::Clock::now();
};

struct Decision {
  enum class Action { run, refuse, ask };

  Action action = Action::refuse;
  policy::Stage stage = policy::Stage::error;
  std::string call;     ///< The audit log's id.
  std::string message;  ///< A refusal for the agent, or the question for the person.
  std::optional<policy::Arguments> rewritten;  ///< By a hook; run these instead.
  std::optional<store::Approval> approval;     ///< What to ask; give its id to `resume`.
};

/// What came back from the client's own screen.
struct Response {
  enum class Type { chosen, declined, not_shown };

  Type type = Type::not_shown;
  std::optional<store::Choice> choice;
};

/// A judgement that leaves no trace, for `explain`, `eval`, `doctor` and the console.
struct Rehearsal {
  policy::Ruling ruling;
  std::vector<policy::StepNote> notes;
  std::optional<policy::Prompt> prompt;  ///< If the call goes to review.
  std::optional<models::Review>
      review;  ///< If a classifier was given and the settings name a model.
};

Task<Rehearsal> rehearse(std::shared_ptr<const config::Settings> settings, policy::Call call,
                         std::vector<policy::Event> history, models::Classifier* classifier);

struct Judgement;
class Trial;

/// Carries a call through policy, model, person and audit. One per executor.
class Gate {
 public:
  using Observer = std::function<void(const store::AuditRecord&)>;

  Gate(std::shared_ptr<store::Store> store, std::shared_ptr<mcp::http::Client> http,
       Observer observer = {});

  /// Never throws: whatever goes wrong is a refusal. Asks only if `client_can_ask`. A decision to
  /// run or refuse is in the audit log, and among the conversation's calls, before it returns.
  Task<Decision> decide(Request request, std::stop_token stop);

  /// Goes on with a call that was put to the client. Never asks.
  Task<Decision> resume(Request request, std::string approval_id, Response response,
                        std::stop_token stop);

  /// Voids the question of a call that its client has given up.
  Task<> withdraw(Request request, std::string approval_id);

 private:
  /// A question that has been to the client and back.
  struct Returned {
    std::string approval_id;
    Response response;
  };

  Task<Decision> carry(Request request, std::optional<Returned> returned, std::stop_token stop);
  Task<Judgement> settle(Trial& trial);
  Task<Judgement> consult_hooks(Trial& trial, Judgement asked);
  Task<Judgement> ask_person(Trial& trial, Judgement asked);
  Task<Judgement> take_response(Trial& trial, Returned returned);
  Task<Decision> record(Trial& trial, Judgement judgement);

  std::shared_ptr<store::Store> store_;
  std::shared_ptr<mcp::http::Client> http_;
  models::Classifier classifier_;
  Observer observer_;
};

}  // namespace autogate::gate
