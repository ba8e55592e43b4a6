#include "mcp/downstream/http_checks.hpp"

#include "mcp/downstream/http_reply.hpp"
#include "mcp/downstream/stateless_client.hpp"
#include "mcp/mirror.hpp"
#include "mcp/revision.hpp"

namespace autogate::mcp::downstream {

void refuse(http::Exchange& exchange, unsigned status, std::string text, const Json& id) {
  respond_with_error(exchange, status, {error_code::invalid_request, std::move(text)}, id);
}

void refuse_method(http::Exchange& exchange, std::string allowed) {
  exchange.respond({405,
                    {{"Allow", std::move(allowed)}, {"Content-Type", "application/json"}},
                    write_error({}, {error_code::invalid_request, "Method not allowed"})});
}

void refuse_unknown_session(http::Exchange& exchange) {
  refuse(exchange, 404, "Session not found: initialize again");
}

bool admit_content_type(http::Exchange& exchange) {
  std::string_view type =
      http::find_header(exchange.request().headers, "Content-Type").value_or("");
  if (http::same_name(type.substr(0, type.find_first_of("; ")), "application/json")) return true;
  refuse(exchange, 415, "Content-Type must be application/json");
  return false;
}

bool refuse_if_malformed(http::Exchange& exchange, const Packet& packet) {
  const auto* broken = packet.batch ? nullptr : std::get_if<Malformed>(&packet.messages.front());
  if (broken == nullptr || broken->kind == Malformed::Kind::response) return false;
  const bool readable = !broken->id.is_null() && broken->error.code != error_code::parse_error &&
                        broken->error.code != error_code::invalid_request;
  respond_with_error(exchange, readable ? 200 : 400, broken->error, broken->id);
  return true;
}

std::optional<Error> check_stateless(const http::Headers& headers, const Request& request) {
  const auto announced = http::find_header(headers, version_header);
  const auto version = request.meta.string_at(meta_key::version);
  if (version && version != announced) {
    return Error{error_code::header_mismatch,
                 "Header mismatch: MCP-Protocol-Version must equal the version in _meta"};
  }
  if (!version && announced && announced != revision::stateless &&
      !revision::is_session(*announced)) {
    return unsupported_version(*announced);
  }
  if (auto error = check_stateless_meta(request.meta)) return error;
  return check_request_headers(headers, request);
}

unsigned stateless_status(int code) {
  if (code == error_code::unknown_method) return 404;
  const bool refused = code == error_code::header_mismatch ||
                       code == error_code::missing_capability ||
                       code == error_code::unsupported_version;
  return refused ? 400 : 200;
}

}  // namespace autogate::mcp::downstream
