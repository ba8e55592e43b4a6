#include "mcp/message.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <span>

#include "mcp/json_text.hpp"
#include "mcp/outline.hpp"

namespace autogate::mcp {
namespace {

constexpr std::array<std::string_view, 3> envelope_keys = {"id", "method", "params"};
constexpr std::array<std::string_view, 4> judged_keys = {"name", "arguments", "uri", "_meta"};
constexpr std::array<std::string_view, 2> judged_methods = {"tools/call", "resources/read"};

/// A name as the most lenient server reads it: Go ignores case, and takes the long s for an s; C
/// stops at a NUL; some trim.
std::string leniently_read(std::string_view name) {
  constexpr std::string_view long_s = "\xC5\xBF";
  std::string folded;
  for (; !name.empty() && name[0] != '\0'; name.remove_prefix(1)) {
    const char c = name[0];
    if (name.starts_with(long_s)) {
      folded += 's';
      name.remove_prefix(1);
    } else if (static_cast<unsigned char>(c) > ' ') {
      folded += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
  }
  return folded;
}

bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool only_resembles(std::string_view name, std::span<const std::string_view> names) {
  return !is_among(name, names) && is_among(leniently_read(name), names);
}

std::string quoted_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  std::string quoted;
  append_quoted(quoted, name.substr(0, longest));
  return quoted;
}

std::optional<std::string> ambiguity_in(const Object& object,
                                        std::span<const std::string_view> keys_that_matter) {
  if (const auto key = object.repeated_key()) return "duplicate key " + quoted_name(*key);
  for (const Object::Member& member : object.members()) {
    if (only_resembles(member.key, keys_that_matter)) {
      return "the key " + quoted_name(member.key) + " could be taken for " +
             quoted_name(leniently_read(member.key));
    }
  }
  return std::nullopt;
}

Json usable_id(const Json* id) {
  return id != nullptr && (id->is_string() || id->is_number()) ? *id : Json();
}

Error invalid_envelope(const std::string& cause) {
  return {error_code::invalid_request, "Invalid request: " + cause};
}

Error invalid_parameters(const std::string& cause) {
  return {error_code::invalid_params, "Invalid params: " + cause};
}

bool is_absent_or_object(const Json* json) {
  return json == nullptr || json->is_object() || json->is_null();
}

/// Fills in `request`, but leaves `_meta` in its params.
std::optional<Error> read_call(const Object& envelope, Request& request) {
  if (const auto cause = ambiguity_in(envelope, envelope_keys)) return invalid_envelope(*cause);
  if (envelope.string_at("jsonrpc") != "2.0") return invalid_envelope(R"("jsonrpc" must be "2.0")");
  if (envelope.find("result") != nullptr || envelope.find("error") != nullptr) {
    return invalid_envelope("it has both a method and a result or error");
  }
  auto method = envelope.string_at("method");
  if (!method) return invalid_envelope(R"("method" must be a string)");
  request.method = std::move(*method);
  if (only_resembles(request.method, judged_methods)) {
    return Error{error_code::unknown_method, "Method not found: " + quoted_name(request.method)};
  }
  if (!is_absent_or_object(envelope.find("params"))) {
    return invalid_parameters(R"("params" must be an object)");
  }
  request.params = envelope.object_at("params");
  if (const auto cause = ambiguity_in(request.params, judged_keys))
    return invalid_parameters(*cause);
  return std::nullopt;
}

Message read_request(const Object& envelope, Json id) {
  Request request;
  if (auto error = read_call(envelope, request)) return Malformed{std::move(id), std::move(*error)};
  if (id.is_null()) return Malformed{id, invalid_envelope(R"("id" must be a string or a number)")};
  if (const auto meta = request.params.take("_meta")) {
    if (!is_absent_or_object(&*meta)) {
      return Malformed{id, invalid_parameters(R"("_meta" must be an object)")};
    }
    request.meta = Object(*meta);
    if (const auto cause = ambiguity_in(request.meta, {})) {
      return Malformed{id, invalid_parameters(*cause)};
    }
  }
  return RequestMessage{std::move(id), std::move(request)};
}

Message read_notification(const Object& envelope) {
  Request request;
  std::optional<Error> error = read_call(envelope, request);
  if (!error && is_among(request.method, judged_methods)) {
    error = invalid_envelope(request.method + " needs an id");
  }
  if (!error) return Notification{std::move(request.method), std::move(request.params)};
  const auto kind =
      request.method.empty() ? Malformed::Kind::request : Malformed::Kind::notification;
  return Malformed{{}, std::move(*error), kind};
}

Message read_response(const Object& envelope, Json id) {
  const Json* error = envelope.find("error");
  const Json* result = envelope.find("result");
  if (error != nullptr && error->is_object()) {
    const Object fields(*error);
    Error failure{.message = fields.string_at("message").value_or("")};
    const Json* code = fields.find("code");
    if (const auto number = code != nullptr ? code->as_integer() : std::nullopt;
        number && *number >= INT_MIN && *number <= INT_MAX) {
      failure.code = static_cast<int>(*number);
    }
    if (const Json* data = fields.find("data")) failure.data = *data;
    return ResponseMessage{std::move(id), std::move(failure)};
  }
  if (result != nullptr && is_absent_or_object(error)) {
    return ResponseMessage{std::move(id), Success{*result}};
  }
  return Malformed{std::move(id),
                   {error_code::internal, R"(Invalid response: bad "error")"},
                   Malformed::Kind::response};
}

Message read_message(const Json& json) {
  if (!json.is_object()) return Malformed{{}, invalid_envelope("a message must be an object")};
  const Object envelope(json);
  const Json* id = envelope.find("id");
  if (envelope.find("method") != nullptr) {
    return id != nullptr ? read_request(envelope, usable_id(id)) : read_notification(envelope);
  }
  if (envelope.find("result") != nullptr || envelope.find("error") != nullptr) {
    return read_response(envelope, usable_id(id));
  }
  return Malformed{usable_id(id), invalid_envelope("it has no method, result or error")};
}

Packet packet_of(Message message) {
  Packet packet;
  packet.messages.push_back(std::move(message));
  return packet;
}

Packet read_batch(const Json& json, std::size_t limit) {
  const std::vector<Json> elements = json.elements(limit + 1);
  if (elements.empty()) return packet_of(Malformed{{}, invalid_envelope("the batch is empty")});
  if (elements.size() > limit) {
    return packet_of(Malformed{{},
                               invalid_envelope("the batch exceeds the limit of " +
                                                std::to_string(limit) + " pending requests")});
  }
  Packet packet{.batch = true};
  for (const Json& element : elements) packet.messages.push_back(read_message(element));
  return packet;
}

std::string open_envelope(std::size_t content_size) {
  constexpr std::size_t framing = 96;
  std::string text;
  text.reserve(content_size + framing);
  text += R"({"jsonrpc":"2.0")";
  return text;
}

std::string open_envelope(const Json& id, std::size_t content_size) {
  std::string text = open_envelope(id.text().size() + content_size);
  text += R"(,"id":)";
  text += id.text();
  return text;
}

void close_with_call(std::string& text, std::string_view method, const Object& params,
                     const Object& meta) {
  text += R"(,"method":)";
  append_quoted(text, method);
  if (!params.empty() || !meta.empty()) {
    text += R"(,"params":)";
    params.append_to(text);
  }
  if (!meta.empty()) {
    text.pop_back();
    text += params.empty() ? R"("_meta":)" : R"(,"_meta":)";
    meta.append_to(text);
    text += '}';
  }
  text += '}';
}

}  // namespace

Packet read_packet(std::string text, const Limits& limits) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());

  JsonScan scan = scan_json(text, limits.depth);
  if (scan.flaw != JsonScan::Flaw::none) {
    const std::string cause = describe(scan, limits.depth);
    Malformed broken = unreadable(Outline::of(text), invalid_envelope(cause));
    if (scan.flaw == JsonScan::Flaw::syntax) {
      broken.error = {error_code::parse_error, "Parse error: " + cause};
      if (broken.kind == Malformed::Kind::notification) broken.kind = Malformed::Kind::request;
    }
    return packet_of(std::move(broken));
  }
  if (!is_utf8(text)) {
    // A result is worth more with a few characters lost than not at all; a call must be exact.
    Malformed broken =
        unreadable(Outline::of(text), {error_code::parse_error, "Parse error: invalid UTF-8"});
    if (broken.kind == Malformed::Kind::request) return packet_of(std::move(broken));
    text = repair_utf8(std::move(text));
    scan.long_values.clear();
  }
  const Json json = Json::scanned(std::move(text), std::move(scan));
  return json.is_array() ? read_batch(json, limits.pending_requests)
                         : packet_of(read_message(json));
}

Malformed unreadable(std::string outline, Error error) {
  const Result<Json> json = Json::parse(std::move(outline));
  const Object envelope = json ? Object(*json) : Object();
  const Json* id = envelope.find("id");
  Malformed message{usable_id(id), std::move(error)};
  if (envelope.find("method") != nullptr) {
    if (id == nullptr) message.kind = Malformed::Kind::notification;
  } else if (envelope.find("result") != nullptr || envelope.find("error") != nullptr) {
    message.kind = Malformed::Kind::response;
  }
  return message;
}

Error too_large(std::size_t limit) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  std::string text = "Message too large: the size limit is " + std::to_string(limit) + " bytes";
  if (limit % mebibyte == 0) text += " (" + std::to_string(limit / mebibyte) + " MiB)";
  return {error_code::invalid_request, std::move(text)};
}

std::string id_key(const Json& id) {
  return id.is_string() ? '"' + unquote(id.text(), LoneSurrogates::keep) : std::string(id.text());
}

std::string write_request(const Json& id, std::string_view method, const Object& params,
                          const Object& meta) {
  std::string text = open_envelope(id, method.size() + params.size_hint() + meta.size_hint());
  close_with_call(text, method, params, meta);
  return text;
}

std::string write_notification(const Notification& notification) {
  std::string text = open_envelope(notification.method.size() + notification.params.size_hint());
  close_with_call(text, notification.method, notification.params, {});
  return text;
}

std::string write_result(const Json& id, const Json& result) {
  std::string text = open_envelope(id, result.text().size());
  text += R"(,"result":)";
  text += result.text();
  text += '}';
  return text;
}

std::string write_result(const Json& id, const Object& result) {
  std::string text = open_envelope(id, result.size_hint());
  text += R"(,"result":)";
  result.append_to(text);
  text += '}';
  return text;
}

std::string write_error(const Json& id, const Error& error) {
  std::string text = open_envelope(id, error.message.size());
  text += R"(,"error":{"code":)";
  text += std::to_string(error.code);
  text += R"(,"message":)";
  append_quoted(text, error.message);
  if (error.data) {
    text += R"(,"data":)";
    text += error.data->text();
  }
  text += "}}";
  return text;
}

std::string write_response(const Json& id, const Reply& reply) {
  if (const auto* success = std::get_if<Success>(&reply)) return write_result(id, success->result);
  if (const auto* error = std::get_if<Error>(&reply)) return write_error(id, *error);
  return write_error(id, {error_code::internal, "This request cannot ask for input"});
}

}  // namespace autogate::mcp
