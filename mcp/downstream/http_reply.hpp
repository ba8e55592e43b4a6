#pragma once

#include <functional>
#include <memory>
#include <string>

#include "mcp/downstream/edge.hpp"
#include "mcp/http/server.hpp"

namespace autogate::mcp::downstream {

void respond_with_error(http::Exchange& exchange, unsigned status, const Error& error,
                        const Json& id = {});

/// The answer to one HTTP request: plain JSON, unless something must be streamed ahead of it. It
/// lives in the handler's frame, while its outlet may be kept longer.
class HttpReply {
 public:
  explicit HttpReply(http::Exchange& exchange);
  HttpReply(const HttpReply&) = delete;
  HttpReply& operator=(const HttpReply&) = delete;
  ~HttpReply();

  [[nodiscard]] std::shared_ptr<Outlet> outlet() const;
  [[nodiscard]] bool accepts_stream() const { return accepts_stream_; }

  void add_header(std::string name, std::string value);
  void begin_stream();
  bool send_event(std::string_view type, std::string data);
  /// Once a stream has begun, `status` is too late. No text means a cancelled request.
  void finish(unsigned status, std::string text);

 private:
  class Way;

  http::Exchange& exchange_;
  std::shared_ptr<Way> way_;
  http::Headers headers_;
  bool accepts_stream_ = true;
  bool accepts_json_ = true;
  bool streaming_ = false;
};

}  // namespace autogate::mcp::downstream
