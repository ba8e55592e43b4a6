// Whatever is read as a message is valid JSON, and is the same message when written and read again.
#include "mcp/message.hpp"

#include <cstdlib>

#include <boost/json/parse.hpp>

#include "mcp/json_text.hpp"
#include "mcp/outline.hpp"

namespace autogate::mcp {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

std::string written(const Message& message) {
  if (const auto* call = std::get_if<RequestMessage>(&message)) {
    return write_request(call->id, call->request.method, call->request.params, call->request.meta);
  }
  if (const auto* response = std::get_if<ResponseMessage>(&message)) {
    return write_response(response->id, response->reply);
  }
  if (const auto* broken = std::get_if<Malformed>(&message)) {
    return write_error(broken->id, broken->error);
  }
  return write_notification(std::get<Notification>(message));
}

void compare_with_boost(const std::string& text) {
  boost::json::error_code flaw;
  boost::json::parse(text, flaw);
  const Result<Json> json = Json::parse(text, boost::json::parse_options().max_depth);
  // Boost alone refuses lone surrogates and huge exponents.
  if (json && flaw) {
    require(text.find("\\u") != std::string::npos || flaw == boost::json::error::exponent_overflow);
  }
  if (json) require(json_value_length(json->text()) == json->text().size());
}

void check(const std::string& text) {
  compare_with_boost(text);
  require(is_utf8(repair_utf8(text)));

  Outline in_pieces;
  in_pieces.feed(text.substr(0, text.size() / 3));
  in_pieces.feed(text.substr(text.size() / 3));
  if (Json::parse(text)) require(in_pieces.text() == Outline::of(text));

  for (const Message& message : read_packet(text, {}).messages) {
    const std::string line = written(message);
    require(line.find_first_of("\r\n") == std::string::npos);
    require(written(read_packet(line, {}).messages.front()) == line);
  }
}

}  // namespace
}  // namespace autogate::mcp

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string text(data, size);
  autogate::mcp::check(text);
  // So that no corpus is needed to get past the envelope.
  autogate::mcp::check(R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":)" + text + "}");
  autogate::mcp::check(R"({"jsonrpc":"2.0","id":1,"result":")" + text + "\"}");
  return 0;
}
