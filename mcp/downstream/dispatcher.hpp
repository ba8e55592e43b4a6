#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "mcp/downstream/session.hpp"
#include "mcp/downstream/stateless_client.hpp"

namespace autogate::mcp::downstream {

/// One client's space of ids. It starts requests in the order of their arrival, bounds and cancels
/// them, and takes answers to their questions. It must outlive its coroutines.
class Dispatcher {
 public:
  /// With `stateless`, requests of that era are served too.
  Dispatcher(const Executor& executor, const std::shared_ptr<const Edge>& edge, Client client,
             std::shared_ptr<StatelessClient> stateless = nullptr);

  /// `outlet` takes what goes to the client ahead of the answer.
  Task<Answer> receive(Packet packet, std::shared_ptr<Outlet> outlet);

  /// Acts on a response or a cancellation. False if it names nothing that is known here.
  bool settle(const Message& message);

  Task<Wake> wait_until_idle(std::stop_token stop, Deadline deadline);
  /// Requests under way get an error.
  Task<> close();

  [[nodiscard]] Session& session() { return session_; }

 private:
  Task<Answer> receive_one(Message message, std::shared_ptr<Outlet> outlet);
  Task<Answer> receive_batch(std::vector<Message> messages, std::shared_ptr<Outlet> outlet);
  Task<> receive_into(Answer& answer, Message message, std::shared_ptr<Outlet> outlet);
  Answer take_other(Message message);
  [[nodiscard]] bool is_for_stateless(const Request& request);
  [[nodiscard]] std::optional<Error> objection_to(const Request& request, const std::string& key);

  std::shared_ptr<const Edge> edge_;
  Session session_;
  std::shared_ptr<StatelessClient> stateless_;
  bool has_been_stateless_ = false;
  bool cut_short_ = false;  ///< By us, so the client still expects its answers.
  std::unordered_map<std::string, std::stop_source> pending_;
  std::size_t under_way_ = 0;  ///< Also counts those that are cancelled but have not ended.
  Signal idle_;
};

/// Whether it is a response or a cancellation.
[[nodiscard]] bool refers_to_earlier(const Message& message);

}  // namespace autogate::mcp::downstream
