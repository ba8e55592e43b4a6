#include "mcp/upstream/upstream.hpp"

#include <set>

#include "mcp/log.hpp"
#include "mcp/upstream/connector.hpp"

namespace autogate::mcp {
namespace upstream {
namespace {

/// What the client has set up, which a new process or session must be told again.
class Wishes {
 public:
  void note(const Request& request) {
    if (request.method == "logging/setLevel") {
      log_level_ = request.params.string_at("level");
    } else if (request.method == "resources/subscribe") {
      resources_.insert(request.params.string_at("uri").value_or(""));
    } else if (request.method == "resources/unsubscribe") {
      resources_.erase(request.params.string_at("uri").value_or(""));
    }
  }

  [[nodiscard]] std::vector<Request> as_requests() const {
    std::vector<Request> requests;
    const auto add = [&requests](const char* method, const char* key, const std::string& value) {
      requests.emplace_back(Request{method}).params.set(key, Json::string(value));
    };
    if (log_level_) add("logging/setLevel", "level", *log_level_);
    for (const std::string& uri : resources_) add("resources/subscribe", "uri", uri);
    return requests;
  }

 private:
  std::optional<std::string> log_level_;
  std::set<std::string> resources_;
};

/// Keeps one server connected, from its first use until it is closed.
class Upstream final : public Service, public std::enable_shared_from_this<Upstream> {
 public:
  explicit Upstream(std::shared_ptr<Context> context)
      : context_(std::move(context)), connector_(context_) {}

  Task<Reply> describe(std::stop_token stop) override {
    const auto self = shared_from_this();
    if (!is_ready()) co_await await_connection(std::move(stop));
    if (!peer_) co_return problem_;
    co_return Success{peer_->description()};
  }

  Task<Reply> handle(Request request, std::shared_ptr<Caller> caller,
                     std::stop_token stop) override {
    const auto self = shared_from_this();
    for (bool is_resend = false;; is_resend = true) {
      if (!is_ready()) co_await await_connection(stop);
      const std::shared_ptr<Peer> peer = peer_;
      if (!peer) co_return problem_;
      Reply reply = co_await peer->handle(request, caller, stop, never);
      const auto* error = std::get_if<Error>(&reply);
      if (error == nullptr) {
        wishes_.note(request);
        if (request.method == "tools/call") failures_ = 0;
      }
      const bool missed_the_link =
          error != nullptr && error->origin == Error::Origin::not_sent && peer->link().loss();
      if (!missed_the_link || is_resend) co_return reply;
    }
  }

  void notify(Notification notification) override {
    if (is_ready()) {
      peer_->notify(notification);
    } else if (state_ != State::unused && waiting_ < context_->options.limits.pending_requests) {
      context_->start_chore(shared_from_this(), notify_later(std::move(notification)));
    }
  }

  Task<> close() override { return context_->close(); }

 private:
  enum class State { unused, coming, resting };

  /// After a longer life, an end is no sign of a crash loop.
  static constexpr std::chrono::seconds stable_life{10};
  /// A request waits for a restart that is due this soon.
  static constexpr std::chrono::seconds longest_wait{2};

  /// Those who waited for the connection go first.
  [[nodiscard]] bool is_ready() const { return peer_ && !peer_->link().loss() && waiting_ == 0; }

  Task<> await_connection(std::stop_token stop) {
    if (context_->closing().stop_requested()) co_return forget_peer("was shut down");
    if (state_ == State::unused) {
      state_ = State::coming;
      problem_ = context_->error("is still starting", Error::Origin::not_sent);
      context_->start_chore(shared_from_this(), supervise());
    }
    // Trying a remote server costs it little, and it may be back, or the user signed in.
    if (std::holds_alternative<Remote>(context_->options.target)) {
      wanted_.raise();
    } else if (state_ == State::resting) {
      co_return;
    }
    ++waiting_;
    if (peer_ && !peer_->link().loss()) {
      co_await give_way(context_->executor);
    } else {
      co_await attempt_ended_.wait(std::move(stop));
    }
    --waiting_;
  }

  Task<> notify_later(Notification notification) {
    co_await await_connection({});
    if (peer_) peer_->notify(notification);
  }

  Task<> supervise() {
    const std::stop_token closing = context_->closing();
    for (bool is_first = true; !closing.stop_requested(); is_first = false) {
      state_ = State::coming;
      Greeting greeting = co_await connector_.connect();
      const bool connected = !std::holds_alternative<Error>(greeting);
      if (connected) {
        co_await serve_until_lost(std::get<0>(std::move(greeting)), is_first);
      } else {
        wanted_.reset();
        report(std::get<Error>(std::move(greeting)));
      }
      const Clock::duration pause = back_off(failures_++);
      if (!connected || (pause > longest_wait && !wanted_.raised())) {
        state_ = State::resting;
        wake_waiters();
      }
      co_await wanted_.wait(closing, Clock::now() + pause);
    }
    forget_peer("was shut down");
    wake_waiters();
  }

  Task<> serve_until_lost(std::shared_ptr<Peer> peer, bool is_first) {
    const Deadline began = Clock::now();
    for (const Request& wish : wishes_.as_requests()) {
      co_await peer->handle(wish, nullptr, {}, began + context_->options.start_timeout);
    }
    peer_ = peer;
    wanted_.reset();
    wake_waiters();
    if (!is_first) announce_return();

    co_await peer->link().until_lost();
    peer_.reset();
    if (Clock::now() - began > stable_life) failures_ = 0;
    report(context_->error(*peer->link().loss(), Error::Origin::not_sent));
  }

  void announce_return() {
    log::info(context_->about("is connected"));
    problem_.message.clear();
    for (const std::string kind : listed_kinds) {
      if (peer_->capability(kind)) {
        context_->tell_client({"notifications/" + kind + "/list_changed"});
      }
    }
  }

  void report(Error problem) {
    if (problem.message != problem_.message && !context_->closing().stop_requested()) {
      log::warn(problem.message);
    }
    problem_ = std::move(problem);
  }

  void forget_peer(std::string_view cause) {
    peer_.reset();
    problem_ = context_->error(cause, Error::Origin::not_sent);
  }

  void wake_waiters() {
    attempt_ended_.raise();
    attempt_ended_.reset();
  }

  std::shared_ptr<Context> context_;
  Connector connector_;
  State state_ = State::unused;
  std::shared_ptr<Peer> peer_;
  Error problem_;  ///< Why there is no peer.
  Wishes wishes_;
  unsigned failures_ = 0;
  std::size_t waiting_ = 0;
  Signal attempt_ended_;
  Signal wanted_;
};

}  // namespace
}  // namespace upstream

std::shared_ptr<Service> make_upstream(const Executor& executor, std::shared_ptr<http::Client> http,
                                       UpstreamOptions options, ClientProfile client,
                                       std::shared_ptr<Caller> standing) {
  return std::make_shared<upstream::Upstream>(std::make_shared<upstream::Context>(
      executor, std::move(http), std::move(options), std::move(client), std::move(standing)));
}

}  // namespace autogate::mcp
