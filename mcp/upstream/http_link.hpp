#pragma once

#include <list>
#include <memory>
#include <string>

#include "mcp/http/event_parser.hpp"
#include "mcp/upstream/link.hpp"
#include "mcp/upstream/remote_server.hpp"

namespace autogate::mcp::upstream {

/// What Streamable HTTP and HTTP+SSE share: each message that we send is a POST.
class HttpLink : public Link {
 public:
  HttpLink(std::shared_ptr<Context> context, std::shared_ptr<RemoteServer> server)
      : Link(std::move(context)), server_(std::move(server)) {}

  [[nodiscard]] unsigned last_refusal() const override { return last_refusal_; }

 protected:
  [[nodiscard]] virtual const http::Url& post_url() const = 0;
  /// The headers of any request of this session.
  [[nodiscard]] virtual http::Headers session_headers() const = 0;
  /// Whether a refusal says that the server has forgotten us, and so has not run the request.
  [[nodiscard]] virtual bool means_expiry(unsigned status, const Error* error) const = 0;

  /// The response, if it has a status of success. Otherwise the call has been dealt with.
  Task<std::optional<http::ResponseStream>> post_request(Call& call, std::string text);
  /// Unless the call was cancelled or is overdue, which `Link::call` reports itself.
  void fail_if_awaited(Call& call, std::string_view cause) const;

  void expire();
  [[nodiscard]] bool has_expired() const { return has_expired_; }

  void send_one_way(std::string text) override;
  Task<> flush(Deadline deadline);
  /// Gives the last one-way messages, such as cancellations, a moment to go out.
  Task<> close_outbox();

  void receive_event(http::Event event, std::int64_t origin);

  [[nodiscard]] RemoteServer& server() const { return *server_; }

 private:
  [[nodiscard]] http::Headers post_headers() const;
  Task<> take_refusal(Call& call, http::ResponseStream response);
  Task<> empty_outbox();

  std::shared_ptr<RemoteServer> server_;
  std::list<std::string> outbox_;
  Signal outbox_emptied_;
  unsigned last_refusal_ = 0;
  bool has_expired_ = false;
  std::stop_source outbox_closed_;
};

}  // namespace autogate::mcp::upstream
