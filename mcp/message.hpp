#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "mcp/service.hpp"

// JSON-RPC envelopes. Each is taken apart on arrival and written anew, so nothing rides along
// unread.
namespace autogate::mcp {

struct RequestMessage {
  Json id;
  Request request;  ///< `_meta` is in `meta`, whole; all else is still in `params`.
};

struct ResponseMessage {
  Json id;      ///< Null if the peer could not tell it.
  Reply reply;  ///< Success or Error.
};

struct Malformed {
  enum class Kind {
    request,       ///< Or unknown. Answer it with `error`.
    notification,  ///< Drop it.
    response,      ///< Fail the request that has this `id`.
  };

  Json id;  ///< Null if none could be made out.
  Error error;
  Kind kind = Kind::request;
};

using Message = std::variant<RequestMessage, Notification, ResponseMessage, Malformed>;

/// One line, body or event.
struct Packet {
  std::vector<Message> messages;  ///< Never empty.
  bool batch = false;
};

/// A request that a server could read otherwise than we do is Malformed: one with a repeated key,
/// or with a key or method that only resembles one that matters.
[[nodiscard]] Packet read_packet(std::string text, const Limits& limits);

/// Makes out the id and kind of a message that cannot be read whole, from its Outline.
[[nodiscard]] Malformed unreadable(std::string outline, Error error);

/// The error for a message beyond `limit` bytes.
[[nodiscard]] Error too_large(std::size_t limit);

/// Equal for ids that are the same, however they are spelt.
[[nodiscard]] std::string id_key(const Json& id);

// Each gives one line, without its end but with room for it.
[[nodiscard]] std::string write_request(const Json& id, std::string_view method,
                                        const Object& params, const Object& meta = {});
[[nodiscard]] std::string write_notification(const Notification& notification);
[[nodiscard]] std::string write_result(const Json& id, const Json& result);
[[nodiscard]] std::string write_result(const Json& id, const Object& result);
[[nodiscard]] std::string write_error(const Json& id, const Error& error);
/// InputRequired has no such form, and is written as an error.
[[nodiscard]] std::string write_response(const Json& id, const Reply& reply);

}  // namespace autogate::mcp
