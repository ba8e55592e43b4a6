#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "mcp/downstream/dispatcher.hpp"
#include "mcp/downstream/http_endpoint.hpp"
#include "mcp/downstream/session_records.hpp"
#include "mcp/quota.hpp"

namespace autogate::mcp::downstream {

/// Tells how long nobody has been connected to something.
class Presence {
 public:
  /// Counts until it goes, or until its client does.
  class Stay {
   public:
    Stay(Presence& presence, std::stop_token disconnected);
    Stay(const Stay&) = delete;
    Stay& operator=(const Stay&) = delete;
    ~Stay() { Leave{this}(); }

   private:
    struct Leave {
      Stay* stay;
      void operator()() const;
    };

    Presence* presence_;
    std::optional<std::stop_callback<Leave>> on_disconnect_;
  };

  [[nodiscard]] Deadline last_seen(Deadline now) const { return stays_ > 0 ? now : left_; }

 private:
  std::size_t stays_ = 0;
  Deadline left_ = Clock::now();
};

struct HostedSession {
  HostedSession(const Executor& executor, const std::shared_ptr<const Edge>& edge,
                SessionRecord record)
      : dispatcher(executor, edge, std::move(record.client)), transport(record.transport) {}

  [[nodiscard]] const Client& client() { return dispatcher.session().client(); }
  void end_stream() {
    if (stream_end) stream_end->raise();
  }

  Dispatcher dispatcher;
  Transport transport;
  Quota::Share share;  ///< Of its principal's sessions.
  Presence presence;
  Deadline renewed = Clock::now();
  std::shared_ptr<Signal> stream_end;  ///< Of the standing stream.
  std::shared_ptr<Outlet> stream;
};

struct HostedStateless {
  std::shared_ptr<StatelessClient> client;
  Presence presence;
};

/// The HTTP clients that live on one worker, and only there is it touched. It ends the idle ones.
class Lodging : public std::enable_shared_from_this<Lodging> {
 public:
  Lodging(Executor executor, std::shared_ptr<const Edge> edge)
      : executor_(std::move(executor)), edge_(std::move(edge)) {}

  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] bool is_draining() const { return draining_; }

  [[nodiscard]] std::shared_ptr<HostedSession> find(const std::string& id) const;
  /// Gives the one that is already here, if there is one.
  std::shared_ptr<HostedSession> host(SessionRecord record, Quota::Share share);
  std::shared_ptr<HostedStateless> stateless(const Visitor& visitor);
  void end(const std::string& id);

  /// For HTTP+SSE, where every answer goes out on the session's stream.
  void deliver(const std::shared_ptr<HostedSession>& session, Packet packet);
  void take_relayed(Relayed relayed);

  Task<> end_idle_streams();
  Task<> close();

 private:
  void start_sweeping();
  static Task<> sweep_regularly(std::shared_ptr<Lodging> self);
  void sweep(Deadline now);
  static Task<> renew(std::shared_ptr<Lodging> self, std::shared_ptr<HostedSession> session);
  template <typename Closable>
  static Task<> dismiss(std::shared_ptr<Lodging> self, std::shared_ptr<Closable> guest);
  void dismiss(const std::shared_ptr<HostedSession>& session);

  Executor executor_;
  std::shared_ptr<const Edge> edge_;
  std::unordered_map<std::string, std::shared_ptr<HostedSession>> sessions_;
  std::unordered_map<std::string, std::shared_ptr<HostedStateless>> stateless_;
  bool sweeping_ = false;
  bool draining_ = false;
  Signal closed_;
  std::size_t leaving_ = 0;
  Signal all_left_;
};

}  // namespace autogate::mcp::downstream
