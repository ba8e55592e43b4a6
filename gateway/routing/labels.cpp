#include "gateway/routing/labels.hpp"

namespace autogate::routing {
namespace {

/// Returns whether `meta` has changed.
bool label(std::string_view method, mcp::Object& params, mcp::Object& meta,
           const std::string& server) {
  if (method == "elicitation/create") {
    const std::string message = params.string_at("message").value_or("");
    params.set("message", mcp::Json::string("The server \"" + server + "\" asks: " + message));
    return false;
  }
  // These have no text for the user.
  if (method != "sampling/createMessage" && method != "roots/list") return false;
  meta.set("autogate/server", mcp::Json::string(server));
  return true;
}

}  // namespace

void label_questions(mcp::InputRequired& round, const std::string& server) {
  mcp::Object labelled;
  for (const auto& [key, value] : round.questions.members()) {
    // Rebuilt from what was read, so that a repeated key cannot bring an unlabelled message along.
    const mcp::Object given(value);
    const std::string method = given.string_at("method").value_or("");
    mcp::Object params = given.object_at("params");
    mcp::Object meta = params.object_at("_meta");
    if (label(method, params, meta, server)) params.set("_meta", meta.to_json());

    mcp::Object question;
    question.set("method", mcp::Json::string(method));
    question.set("params", params.to_json());
    labelled.set(key, question.to_json());
  }
  round.questions = std::move(labelled);
}

mcp::Task<mcp::Reply> LabellingCaller::ask(mcp::Request request, std::stop_token stop) {
  label(request.method, request.params, request.meta, server_);
  return caller_->ask(std::move(request), std::move(stop));
}

}  // namespace autogate::routing
