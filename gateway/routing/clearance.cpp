#include "gateway/routing/clearance.hpp"

#include <boost/json.hpp>

#include "policy/review/redaction.hpp"

namespace autogate::routing {
namespace {

constexpr std::string_view conversation_key = "autogate/conversation";
constexpr std::string_view user_message_key = "autogate/userMessage";
constexpr std::string_view own_question = "autogate";
constexpr std::size_t longest_conversation_id = 256;

std::optional<std::string> take_text(mcp::Object& meta, std::string_view key) {
  const std::optional<mcp::Json> value = meta.take(key);
  std::optional<std::string> text = value ? value->as_string() : std::nullopt;
  return text && !text->empty() ? text : std::nullopt;
}

std::string traceparent_of(const mcp::Request& request) {
  std::string text =
      request.meta.string_at("traceparent")
          .value_or(std::string(
              mcp::http::find_header(request.passed_headers, "traceparent").value_or("")));
  const bool well_formed =
      text.size() == 55 && text.find_first_not_of("0123456789abcdef-") == std::string::npos;
  return well_formed ? text : std::string();
}

mcp::Json confirmation_form(const gate::Decision& decision) {
  boost::json::array choices;
  for (const store::Choice choice : decision.approval->choices)
    choices.emplace_back(name_of(choice));
  // Required and without a default, since clients accept empty forms and fill defaults in.
  const boost::json::object choice{{"type", "string"}, {"title", "Decision"}, {"enum", choices}};
  const boost::json::object schema{{"type", "object"},
                                   {"properties", {{"choice", choice}}},
                                   {"required", boost::json::array{"choice"}}};
  return mcp::Json::of({{"method", "elicitation/create"},
                        {"params", {{"message", decision.message}, {"requestedSchema", schema}}}});
}

gate::Response take_response(mcp::Request& request) {
  using Type = gate::Response::Type;
  const mcp::Object answer = std::exchange(request.input_responses, {}).object_at(own_question);
  const std::string action = answer.string_at("action").value_or("cancel");
  if (action == "cancel") return {.type = Type::not_shown};
  if (action != "accept") return {.type = Type::declined};
  const std::string choice = answer.object_at("content").string_at("choice").value_or("");
  return {.type = Type::chosen, .choice = store::choice_named(choice)};
}

mcp::Task<> withdraw_question(std::shared_ptr<Worker> worker, gate::Request ticket,
                              std::string approval) {
  co_await worker->gate.withdraw(std::move(ticket), std::move(approval));
}

mcp::InputRequired put_question(const Scope& scope, gate::Request ticket,
                                const gate::Decision& decision, Continuation continuation) {
  continuation.approval = decision.approval->id;
  mcp::InputRequired round{.state = continuation.state()};
  round.questions.set(own_question, confirmation_form(decision));
  round.on_abandoned = [worker = scope.worker, ticket = std::move(ticket),
                        id = decision.approval->id] {
    mcp::spawn(worker->executor, withdraw_question(worker, ticket, id));
  };
  return round;
}

mcp::Task<Tie> find_tie(const Scope& scope, const mcp::Request& request, const policy::Call& call) {
  try {
    co_return co_await scope.commons->parts.ties->tie(scope.client.profile, request.meta, call);
  } catch (const store::Unavailable&) {
    co_return Tie();  // The gate refuses whatever needs the store.
  }
}

/// A team's gateway does the review, so it gets the user's words.
mcp::Task<> brief_delegate(const Scope& scope, const gate::Request& ticket, mcp::Object& meta) {
  std::string words = policy::redact(ticket.user_message.value_or(ticket.settings->task));
  try {
    const auto history = co_await scope.store().conversations.history(ticket.conversation);
    for (const policy::Event& event : history) {
      if (event.type == policy::Event::Type::user_message) words = event.text;
    }
  } catch (const store::Unavailable&) {
    // It then judges on less, which only makes it stricter.
  }
  meta.set(conversation_key, mcp::Json::string(ticket.conversation.id));
  if (!words.empty()) meta.set(user_message_key, mcp::Json::string(words));
}

store::Outcome outcome_in(const mcp::Reply& reply) {
  if (const auto* success = std::get_if<mcp::Success>(&reply)) {
    const mcp::Object result(success->result);
    const mcp::Json* failed = result.find("isError");
    return failed != nullptr && failed->is_true() ? store::Outcome::tool_error
                                                  : store::Outcome::succeeded;
  }
  switch (std::get<mcp::Error>(reply).origin) {
    case mcp::Error::Origin::peer:
      return store::Outcome::protocol_error;
    case mcp::Error::Origin::not_sent:
      return store::Outcome::not_sent;
    default:
      return store::Outcome::unknown;
  }
}

}  // namespace

mcp::Task<Clearance> clear(std::shared_ptr<const Scope> scope, gate::Request ticket,
                           mcp::Request& request, std::stop_token stop) {
  Continuation continuation = Continuation::of(request);
  std::optional<std::string> named = take_text(request.meta, conversation_key);
  if (named && named->size() > longest_conversation_id) {
    co_return Refusal{"Not run: _meta[\"autogate/conversation\"] is longer than 256 bytes."};
  }
  ticket.user_message = take_text(request.meta, user_message_key);
  ticket.client_can_ask = scope->client.profile.shows_forms();
  ticket.traceparent = traceparent_of(request);

  gate::Response response{.type = gate::Response::Type::chosen,
                          .choice = store::Choice::allow_once};
  if (continuation.approval) {
    response = take_response(request);
  } else if (!continuation.call && scope->commons->parts.ties) {
    Tie tie = co_await find_tie(*scope, request, ticket.call);
    continuation.conversation = std::move(tie.conversation);
    continuation.approval = std::move(tie.approval);
    continuation.call = std::move(tie.cleared_as);
  }
  if (!named) named = continuation.conversation;
  ticket.conversation = scope->conversation;
  if (named) ticket.conversation = {.principal = scope->client.principal, .id = std::move(*named)};
  if (!ticket.settings->serving) {
    scope->worker->announce(scope->commons->parts.store, ticket.conversation);
  }
  if (ticket.delegated) co_await brief_delegate(*scope, ticket, request.meta);
  if (continuation.call) co_return continuation;

  gate::Gate& gate = scope->worker->gate;
  gate::Decision decision;
  if (continuation.approval) {
    decision = co_await gate.resume(ticket, *continuation.approval, response, std::move(stop));
  } else {
    decision = co_await gate.decide(ticket, std::move(stop));
  }
  if (decision.action == gate::Decision::Action::refuse) {
    co_return Refusal{std::move(decision.message)};
  }
  if (decision.action == gate::Decision::Action::ask) {
    co_return put_question(*scope, std::move(ticket), decision, std::move(continuation));
  }
  continuation.call = std::move(decision.call);
  if (decision.rewritten) continuation.rewritten = decision.rewritten->text();
  co_return continuation;
}

void drop_own_meta(mcp::Object& meta) {
  meta.take(conversation_key);
  meta.take(user_message_key);
}

void record_outcome(const Scope& scope, const std::string& call, const mcp::Reply& reply,
                    mcp::Deadline sent, const std::stop_token& stop) {
  if (std::holds_alternative<mcp::InputRequired>(reply)) return;
  const bool given_up = stop.stop_requested() && std::holds_alternative<mcp::Error>(reply);
  scope.store().audit.finished(
      call, given_up ? store::Outcome::cancelled : outcome_in(reply),
      std::chrono::duration_cast<std::chrono::microseconds>(mcp::Clock::now() - sent));
}

}  // namespace autogate::routing
