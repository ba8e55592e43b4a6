#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "mcp/message.hpp"
#include "mcp/upstream/context.hpp"

namespace autogate::mcp::upstream {

/// A request that awaits its reply.
struct Call {
  std::int64_t id = 0;  ///< Also its progress token, as the server knows it.
  const Request& request;
  std::shared_ptr<Caller> caller;  ///< Null for a request of our own.
  Deadline deadline = never;
  bool sent = false;  ///< It may have reached the server.
  bool has_asked = false;
  std::size_t open_questions = 0;
  std::optional<Reply> reply;
  Signal answered;
  std::stop_source abandoned;
};

/// One process or session of a server: mints ids, matches replies, and finds out whom each of the
/// server's own messages is for. A subclass moves the bytes.
class Link : public std::enable_shared_from_this<Link> {
 public:
  explicit Link(std::shared_ptr<Context> context);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  /// Starts the process or the stream. A failure is the cause, for `Context::about`.
  virtual Task<std::optional<Failure>> open(Deadline deadline) = 0;

  /// Success or Error. Sends `passed_headers`, `params` and `meta` as they are, but for the
  /// progress token.
  Task<Reply> call(const Request& request, std::shared_ptr<Caller> caller, std::stop_token stop,
                   Deadline deadline = never);

  void notify(const Notification& notification);

  /// The revision that the next messages speak.
  virtual void speak(Era /*era*/, const std::string& /*version*/) {}
  /// After the handshake: returns once the server can reach us unasked.
  virtual Task<> establish(Deadline deadline);

  [[nodiscard]] virtual bool uses_headers() const { return false; }
  /// The 4xx status with which the server last turned a request away, other than for credentials.
  [[nodiscard]] virtual unsigned last_refusal() const { return 0; }

  /// Fails the calls under way, and ends the process or session in the background.
  void end(const std::string& cause);

  /// Why it takes no more calls, if so.
  [[nodiscard]] const std::optional<std::string>& loss() const { return loss_; }
  Task<Wake> until_lost() { return lost_.wait(); }

 protected:
  /// Sends the request. Its reply may come through `receive` before this returns, or after.
  virtual Task<> transmit(Call& call, std::string text) = 0;
  /// Sends a notification or a response, in order, without waiting.
  virtual void send_one_way(std::string text) = 0;
  /// Runs once, when `ended` stops.
  virtual void wind_down() = 0;
  /// Whether abandoning `transmit` is what tells the server of a cancellation.
  [[nodiscard]] virtual bool cancels_by_closing() const { return false; }

  /// `origin` is the id of the call on whose own stream it came, or 0.
  void receive(std::string text, std::int64_t origin = 0);
  void receive_outline(std::string_view outline, std::int64_t origin = 0);

  void fail(Call& call, std::string_view cause) const;
  /// Takes no more calls, but lets those under way find their own end.
  void retire(const std::string& cause);
  void start_chore(Task<> task) { context_->start_chore(shared_from_this(), std::move(task)); }

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] std::stop_token ended() const { return ended_.get_token(); }

 private:
  class Registration;

  [[nodiscard]] Call* find_call(const Json* id) const;
  [[nodiscard]] Call* find_call(std::int64_t id) const;
  [[nodiscard]] Call* sole_call(bool (*counts)(const Call&)) const;
  [[nodiscard]] std::shared_ptr<Caller> addressee(std::int64_t origin) const;
  [[nodiscard]] Call* asking_call(std::int64_t origin);

  void give_up(Call& call, bool cancelled);
  void dispatch(Message message, std::int64_t origin, std::string_view start);
  void on_response(ResponseMessage response, std::int64_t origin);
  void on_notification(Notification notification, std::int64_t origin);
  void on_progress(Notification notification) const;
  void on_cancelled(const Notification& notification);
  void on_question(RequestMessage question, std::int64_t origin);
  void on_malformed(const Malformed& malformed, std::int64_t origin, std::string_view start);
  void log_skipped(std::string_view what);

  static Task<> relay_question(std::shared_ptr<Link> self, RequestMessage question,
                               std::shared_ptr<Caller> caller, std::int64_t asker,
                               std::stop_token withdrawn);

  std::shared_ptr<Context> context_;
  std::map<std::int64_t, Call*> calls_;
  std::map<std::string, std::stop_source> questions_;  ///< The server's, by `id_key`.
  std::int64_t last_id_ = 0;
  /// Until then, an unattributed message may stem from a cancelled call.
  Deadline stray_until_;
  std::size_t skipped_ = 0;
  std::optional<std::string> loss_;
  Signal lost_;
  std::stop_source ended_;
  std::optional<std::stop_callback<std::function<void()>>> on_closing_;
};

[[nodiscard]] std::shared_ptr<Link> make_stdio_link(std::shared_ptr<Context> context);

class RemoteServer;
[[nodiscard]] std::shared_ptr<Link> make_streamable_link(std::shared_ptr<Context> context,
                                                         std::shared_ptr<RemoteServer> server);
[[nodiscard]] std::shared_ptr<Link> make_sse_link(std::shared_ptr<Context> context,
                                                  std::shared_ptr<RemoteServer> server);

}  // namespace autogate::mcp::upstream
