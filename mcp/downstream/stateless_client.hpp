#pragma once

#include <map>
#include <memory>
#include <string>

#include "mcp/downstream/edge.hpp"
#include "mcp/downstream/request_state.hpp"
#include "mcp/downstream/stateless_call.hpp"
#include "mcp/downstream/subscriptions.hpp"

namespace autogate::mcp::downstream {

[[nodiscard]] bool is_stateless(const Request& request);

/// The error for a stateless request that lacks a key in `_meta` or names another revision.
[[nodiscard]] std::optional<Error> check_stateless_meta(const Object& meta);
[[nodiscard]] Error unsupported_version(std::string_view requested);

/// One principal's stateless requests to one endpoint, on any transport.
class StatelessClient : public std::enable_shared_from_this<StatelessClient> {
 public:
  StatelessClient(Executor executor, std::shared_ptr<const Edge> edge, Client client);

  /// `message` has passed `check_stateless_meta`.
  Task<Answer> answer(RequestMessage message, std::shared_ptr<Outlet> outlet, std::stop_token stop);

  void end_subscriptions();
  Task<> close();

 private:
  /// The service for one set of capabilities.
  struct Binding {
    ClientProfile profile;
    std::shared_ptr<Subscriptions> subscriptions = std::make_shared<Subscriptions>();
    std::shared_ptr<Service> service;
    std::optional<Json> server_info;
    std::size_t last_use = 0;
  };
  struct Parked {
    std::shared_ptr<StatelessCall> call;
    Signal resumed;
  };
  /// A request and the way back to its sender.
  struct Visit {
    RequestMessage message;
    std::optional<Json> state;
    std::shared_ptr<Binding> binding;
    std::shared_ptr<Outlet> outlet;
    std::stop_token stop;
  };

  std::shared_ptr<Binding> bind(const Object& meta);
  void unbind_oldest();
  Task<Reply> reply_to(Visit& visit);
  Task<Reply> retry(Visit& visit);
  Task<Reply> begin(Visit& visit);
  Task<Reply> follow(Visit& visit, std::shared_ptr<StatelessCall> call);
  static Task<Reply> discover(Visit& visit);
  Task<Answer> ask_for_input(Visit& visit, InputRequired needed);

  static Task<> run(std::shared_ptr<StatelessClient> self, std::shared_ptr<Binding> binding,
                    Request request, std::shared_ptr<StatelessCall> call);
  static Task<> keep_parked(std::shared_ptr<StatelessClient> self, std::string name,
                            std::shared_ptr<Parked> parked);

  Executor executor_;
  std::shared_ptr<const Edge> edge_;
  Client client_;
  RequestStates states_;
  std::map<std::string, std::shared_ptr<Binding>, std::less<>> bindings_;
  std::map<std::string, std::shared_ptr<Parked>> parked_;
  std::size_t requests_ = 0;
  std::size_t running_ = 0;
  std::stop_source closing_;
};

}  // namespace autogate::mcp::downstream
