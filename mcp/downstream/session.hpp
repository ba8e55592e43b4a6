#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mcp/downstream/backchannel.hpp"
#include "mcp/downstream/edge.hpp"

namespace autogate::mcp::downstream {

/// One client of the session era, on any transport. It must outlive its coroutines.
class Session {
 public:
  /// A client that skips the handshake is served with the profile in `client`.
  Session(Executor executor, std::shared_ptr<const Edge> edge, Client client);

  Task<Answer> answer(RequestMessage message, std::shared_ptr<Outlet> outlet, std::stop_token stop);
  void notify(Notification notification);

  /// Later requests go to a service made for these groups.
  void regroup(std::vector<std::string> groups);

  [[nodiscard]] const Client& client() const { return client_; }
  [[nodiscard]] bool has_begun() const { return service_ != nullptr; }
  [[nodiscard]] Backchannel& backchannel() { return *backchannel_; }

  Task<> close();

 private:
  class Call;

  Task<Answer> shake_hands(RequestMessage message);
  Task<> wait_for_handshake(std::stop_token stop);
  static Task<Reply> ask_and_repeat(std::shared_ptr<Service> service, std::shared_ptr<Call> call,
                                    Request request, InputRequired needed);
  std::shared_ptr<Service> service();
  void retire_service();

  Executor executor_;
  std::shared_ptr<const Edge> edge_;
  Client client_;
  std::shared_ptr<Backchannel> backchannel_ = std::make_shared<Backchannel>();
  std::shared_ptr<Service> service_;
  Signal handshake_over_;
  std::size_t behind_handshake_ = 0;  ///< Requests that wait for it, or for their turn after it.
  bool initialized_early_ = false;
  std::stop_source closing_;
};

}  // namespace autogate::mcp::downstream
