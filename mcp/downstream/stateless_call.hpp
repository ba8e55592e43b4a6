#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "mcp/downstream/edge.hpp"

namespace autogate::mcp::downstream {

/// Whether a stateless request with this method may end in `input_required`.
[[nodiscard]] bool may_need_input(std::string_view method);

/// A stateless client's request on its way through a service. When a server asks a question, the
/// call outlives the request that began it, and a retry picks it up.
class StatelessCall final : public Caller {
 public:
  /// `standing` takes what the call cannot carry.
  StatelessCall(ClientProfile client, std::shared_ptr<Caller> standing)
      : client_(std::move(client)), standing_(std::move(standing)) {}

  void notify(Notification notification) override;
  Task<Reply> ask(Request request, std::stop_token stop) override;

  /// Ties the call to the request, first or repeated, that now waits for it.
  void attach(const Request& request, std::shared_ptr<Outlet> outlet);
  /// Waits for a reply or for questions, and unties it. `stop` cancels the call.
  Task<> wait(std::stop_token stop);

  void finish(Reply reply);
  void cancel() { stop_.request_stop(); }

  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }
  [[nodiscard]] std::optional<Reply>& reply() { return reply_; }
  /// Those that have no answer yet, as `inputRequests`.
  [[nodiscard]] Object present_questions();

 private:
  struct Question {
    std::string key;
    Json entry;
    bool presented = false;
    std::optional<Json> answer;
    Signal settled;
  };

  [[nodiscard]] bool wants_log(const Notification& message) const;

  ClientProfile client_;
  std::shared_ptr<Caller> standing_;
  std::stop_source stop_;
  Signal changed_;
  std::optional<Reply> reply_;
  std::vector<std::shared_ptr<Question>> questions_;
  std::size_t questions_asked_ = 0;
  bool carries_questions_ = false;

  std::shared_ptr<Outlet> outlet_;
  std::optional<std::string> log_level_;
  std::optional<Json> progress_token_;
};

}  // namespace autogate::mcp::downstream
