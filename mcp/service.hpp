#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "mcp/async.hpp"
#include "mcp/http/message.hpp"
#include "mcp/json.hpp"

// The one form in which both protocol eras meet. downstream/ turns what a client sends into calls
// on a Service; upstream/ is a Service that speaks to a server. Ids, versions, handshakes and the
// stateless era's `_meta` keys stop at those two edges.
namespace autogate::mcp {

namespace error_code {
inline constexpr int parse_error = -32700;
inline constexpr int invalid_request = -32600;
inline constexpr int unknown_method = -32601;
inline constexpr int invalid_params = -32602;
inline constexpr int internal = -32603;
inline constexpr int unknown_resource = -32002;
inline constexpr int header_mismatch = -32020;
inline constexpr int missing_capability = -32021;
inline constexpr int unsupported_version = -32022;
inline constexpr int url_elicitation_required = -32042;
}  // namespace error_code

struct Request {
  std::string method;
  Object params;  ///< Without `_meta`, `inputResponses` and `requestState`.
  Object meta;    ///< `_meta`, without the stateless era's own keys.
  /// Answers to an InputRequired, by key. A client can send these unasked: only `state` proves a
  /// retry.
  Object input_responses;
  /// The `state` of the InputRequired that this retries. The edge has checked that it is fresh,
  /// unspent, and was issued to this principal for this very request.
  std::optional<std::string> state;
  std::optional<std::string> log_level;  ///< A stateless client's wish for this request.
  http::Headers passed_headers;          ///< `Mcp-Param-*` and W3C trace context.
  /// It came by stateless HTTP, so whoever knows the tool's schema must `check_parameter_headers`.
  bool mirrors_parameters = false;
};

struct Notification {
  std::string method;
  Object params;
};

struct Success {
  Json result;
};

struct Error {
  /// Who made the error, which tells whether the request can have run.
  enum class Origin { peer, not_sent, outcome_unknown };

  int code = error_code::internal;
  std::string message;
  std::optional<Json> data;
  Origin origin = Origin::peer;
};

/// The request must be repeated with answers. A stateless client gets this as its result; a
/// session's client is sent each question, and the edge repeats the request. If such a client
/// answers a question with an error, its key is missing from `input_responses`.
struct InputRequired {
  Object questions;  ///< By key, each `{"method", "params"}`.
  std::optional<std::string> state;
  /// Called if a session's client cancels or leaves instead of answering.
  std::function<void()> on_abandoned;
};

using Reply = std::variant<Success, Error, InputRequired>;

enum class Era { session, stateless };

/// What a client said of itself.
struct ClientProfile {
  Era era = Era::session;
  std::string version;
  Json info;
  Json capabilities;

  [[nodiscard]] bool shows_forms() const;
};

/// The way back to a client: either for one request, or standing, for messages that belong to none.
class Caller {
 public:
  virtual ~Caller() = default;

  virtual void notify(Notification notification) = 0;

  /// Elicitation, sampling, roots, or any other request of a server. Never InputRequired.
  virtual Task<Reply> ask(Request request, std::stop_token stop) = 0;
};

/// A server, as one client sees it.
class Service {
 public:
  virtual ~Service() = default;

  /// The result of `initialize`: `capabilities`, `serverInfo`, perhaps `instructions`, and the
  /// `protocolVersion` that a session-era server chose.
  virtual Task<Reply> describe(std::stop_token stop) = 0;

  /// Any request but the handshake. `stop` cancels it, and the reply is then dropped.
  virtual Task<Reply> handle(Request request, std::shared_ptr<Caller> caller,
                             std::stop_token stop) = 0;

  /// A client's notification, other than the handshake's and cancellation.
  virtual void notify(Notification notification) = 0;

  /// Ends links and processes. Requests under way get an error.
  virtual Task<> close() = 0;
};

/// Who connects, and to what.
struct Client {
  std::string principal;
  std::vector<std::string> groups;
  std::string endpoint;  ///< The SERVER of `/mcp/SERVER`; empty for all servers.
  std::string session;   ///< The HTTP session's id; empty on stdio and in the stateless era.
  ClientProfile profile;
  std::shared_ptr<Caller> standing;
};

/// Called once per session; in the stateless era, once per principal, endpoint and capability set.
using ServiceFactory = std::function<std::shared_ptr<Service>(const Executor&, Client)>;

struct Limits {
  std::size_t message_bytes = std::size_t{64} << 20U;
  std::size_t depth = 256;
  std::size_t pending_requests = 1024;  ///< Per client.
  std::chrono::seconds idle_session{1800};
};

}  // namespace autogate::mcp
