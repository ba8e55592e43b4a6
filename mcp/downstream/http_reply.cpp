#include "mcp/downstream/http_reply.hpp"

namespace autogate::mcp::downstream {

void respond_with_error(http::Exchange& exchange, unsigned status, const Error& error,
                        const Json& id) {
  exchange.respond({status, {{"Content-Type", "application/json"}}, write_error(id, error)});
}

class HttpReply::Way final : public Outlet {
 public:
  explicit Way(HttpReply& owner) : reply(&owner) {}

  bool send(std::string_view message) override {
    return reply != nullptr && reply->send_event("message", std::string(message));
  }
  [[nodiscard]] std::size_t backlog() const override {
    return reply != nullptr ? reply->exchange_.backlog() : 0;
  }

  HttpReply* reply;
};

HttpReply::HttpReply(http::Exchange& exchange)
    : exchange_(exchange), way_(std::make_shared<Way>(*this)) {
  const std::string_view accepted =
      http::find_header(exchange.request().headers, "Accept").value_or("*/*");
  const auto accepts = [accepted](std::string_view type) {
    return accepted.find(type) != std::string_view::npos || accepted.find("*/*") != accepted.npos;
  };
  accepts_stream_ = accepts("text/event-stream");
  accepts_json_ = accepts("application/json");
  exchange.when_quiet([this] {
    if (!accepts_stream_) return;
    begin_stream();
    exchange_.send(": keep-alive\n\n");
  });
}

HttpReply::~HttpReply() {
  way_->reply = nullptr;
  exchange_.when_quiet(nullptr);
}

std::shared_ptr<Outlet> HttpReply::outlet() const { return way_; }

void HttpReply::add_header(std::string name, std::string value) {
  headers_.emplace_back(std::move(name), std::move(value));
}

void HttpReply::begin_stream() {
  if (std::exchange(streaming_, true)) return;
  add_header("Content-Type", "text/event-stream");
  add_header("Cache-Control", "no-cache, no-transform");
  add_header("X-Accel-Buffering", "no");
  exchange_.begin_stream(std::move(headers_));
}

bool HttpReply::send_event(std::string_view type, std::string data) {
  if (!accepts_stream_ || exchange_.disconnected().stop_requested()) return false;
  begin_stream();
  // In place: a written message has room for this.
  data.insert(0, "event: " + std::string(type) + "\ndata: ").append("\n\n");
  exchange_.send(std::move(data));
  return true;
}

void HttpReply::finish(unsigned status, std::string text) {
  if (text.empty()) {
    accepts_stream_ ? begin_stream() : exchange_.respond({.status = 202});
  } else if (streaming_ || (!accepts_json_ && status == 200)) {
    send_event("message", std::move(text));
  } else {
    add_header("Content-Type", "application/json");
    exchange_.respond({status, std::move(headers_), std::move(text)});
  }
}

}  // namespace autogate::mcp::downstream
