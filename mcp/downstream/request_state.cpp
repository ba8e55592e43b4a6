#include "mcp/downstream/request_state.hpp"

#include <algorithm>

#include "mcp/crypto.hpp"
#include "mcp/json_text.hpp"

// A state reads `v1.EXPIRY.NONCE.SEAL`. All before the seal is its ticket.
namespace autogate::mcp::downstream {
namespace {

constexpr std::string_view ticket_prefix = "v1.";

std::string record_key(std::string_view ticket) {
  return "request-state:" + to_hex(sha256(ticket));
}

std::int64_t unix_seconds() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::seconds>(now).count();
}

void append_canonical(std::string& out, const Json& value, int levels);

/// A client may write the same request again with its keys in another order. Each level walks its
/// text anew, so below `levels` the bytes themselves must match.
void append_canonical(std::string& out, const Object& object, int levels) {
  std::vector<Object::Member> members = object.members();
  std::ranges::stable_sort(members, {}, &Object::Member::key);
  out += '{';
  for (const auto& [key, value] : members) {
    append_quoted(out, key);
    append_canonical(out, value, levels - 1);
  }
  out += '}';
}

void append_canonical(std::string& out, const Json& value, int levels) {
  if (levels > 0 && value.is_object()) {
    append_canonical(out, Object(value), levels);
  } else if (levels > 0 && value.is_array()) {
    out += '[';
    for (const Json& element : value.elements()) append_canonical(out, element, levels - 1);
    out += ']';
  } else {
    out += value.text();
  }
  out += ',';
}

}  // namespace

RequestStates::RequestStates(std::shared_ptr<SharedState> shared, const Client& client,
                             std::chrono::seconds lifetime)
    : shared_(std::move(shared)), lifetime_(lifetime) {
  append_quoted(holder_, client.principal);
  append_quoted(holder_, client.endpoint);
}

Task<std::string> RequestStates::issue(const Request& request, std::string content) const {
  const std::string ticket = std::string(ticket_prefix) +
                             std::to_string(unix_seconds() + lifetime_.count()) + "." +
                             to_base64url(random_bytes(16));
  const std::string sealed = co_await seal(request, ticket);
  co_await shared_->put(record_key(ticket), std::move(content), lifetime_);
  co_return ticket + "." + sealed;
}

Task<std::variant<std::string, Failure>> RequestStates::redeem(const Request& request,
                                                               std::string state) const {
  const std::string ticket = state.substr(0, state.rfind('.'));
  const std::string sealed = co_await seal(request, ticket);
  if (!equal_in_constant_time(state, ticket + "." + sealed)) {
    co_return Failure{"it was not issued for this request"};
  }
  if (std::stoll(ticket.substr(ticket_prefix.size())) <= unix_seconds()) {
    co_return Failure{"it has expired"};
  }
  std::optional<std::string> content = co_await shared_->take(record_key(ticket));
  if (!content) co_return Failure{"it has been used"};
  co_return std::move(*content);
}

Task<std::string> RequestStates::seal(const Request& request, std::string ticket) const {
  constexpr int reorderable_levels = 8;
  const std::string key = co_await shared_->sealing_key();
  std::string bound = holder_;
  append_quoted(bound, ticket);
  append_quoted(bound, request.method);
  append_canonical(bound, request.params, reorderable_levels);
  co_return to_base64url(hmac_sha256(key, bound));
}

}  // namespace autogate::mcp::downstream
