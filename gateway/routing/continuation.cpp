#include "gateway/routing/continuation.hpp"

namespace autogate::routing {
namespace {

using ContinuationField = std::optional<std::string> Continuation::*;

constexpr std::array<std::pair<std::string_view, ContinuationField>, 6> continuation_fields{{
    {"server", &Continuation::server},
    {"conversation", &Continuation::conversation},
    {"approval", &Continuation::approval},
    {"call", &Continuation::call},
    {"rewritten", &Continuation::rewritten},
    {"state", &Continuation::server_state},
}};

}  // namespace

Continuation Continuation::of(const mcp::Request& request) {
  Continuation continuation;
  if (!request.state) return continuation;
  const mcp::Result<mcp::Json> parsed = mcp::Json::parse(*request.state);
  const mcp::Object fields(parsed ? *parsed : mcp::Json());
  for (const auto& [key, field] : continuation_fields) continuation.*field = fields.string_at(key);
  return continuation;
}

std::string Continuation::state() const {
  mcp::Object fields;
  for (const auto& [key, field] : continuation_fields) {
    if (this->*field) fields.set(key, mcp::Json::string(*(this->*field)));
  }
  return std::string(fields.to_json().text());
}

void Continuation::wrap(mcp::Reply& reply) {
  if (auto* round = std::get_if<mcp::InputRequired>(&reply)) {
    approval.reset();
    server_state = std::move(round->state);
    round->state = state();
  }
}

}  // namespace autogate::routing
