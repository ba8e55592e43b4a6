#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mcp/downstream/edge.hpp"

namespace autogate::mcp::downstream {

/// The way back to a session's client. What cannot go out yet, because the handshake is under way
/// or no stream is open, waits a little.
class Backchannel final : public Caller {
 public:
  void notify(Notification notification) override;
  Task<Reply> ask(Request request, std::stop_token stop) override;
  /// Prefers `related`, the outlet of the call that the question belongs to.
  Task<Reply> ask_through(std::shared_ptr<Outlet> related, Request request, std::stop_token stop);

  /// False if no such question is open.
  bool settle(const Json& id, Reply reply);

  void set_version(std::string version) { version_ = std::move(version); }
  /// The client is ready for messages.
  void open();
  void attach(std::shared_ptr<Outlet> standing);
  /// A call's outlet, which carries others' questions when no standing one does.
  void offer(const std::shared_ptr<Outlet>& related);
  /// No answer can come any more: every question fails, now and from now on.
  void end();

 private:
  struct Question {
    Signal changed;
    std::optional<Reply> reply;
  };

  bool transmit(const std::shared_ptr<Outlet>& related, std::string_view message);
  void retry_waiting();

  std::string version_;
  std::shared_ptr<Outlet> standing_;
  std::vector<std::weak_ptr<Outlet>> offered_;
  std::vector<std::string> held_;
  std::map<std::string, std::shared_ptr<Question>> questions_;
  bool open_ = false;
  bool ended_ = false;
};

}  // namespace autogate::mcp::downstream
