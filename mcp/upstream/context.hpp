#pragma once

#include <memory>
#include <string>

#include "mcp/upstream/upstream.hpp"

namespace autogate::mcp::upstream {

/// What all the parts of one upstream share.
class Context : public std::enable_shared_from_this<Context> {
 public:
  Context(Executor on, std::shared_ptr<http::Client> http_client, UpstreamOptions settings,
          ClientProfile profile, std::shared_ptr<Caller> standing_caller);

  /// Runs `task` in the background, and keeps `owner` alive meanwhile.
  void start_chore(std::shared_ptr<void> owner, Task<> task);
  /// Ends every link, and waits for every chore.
  Task<> close();
  [[nodiscard]] std::stop_token closing() const { return closing_.get_token(); }

  /// `cause` continues a sentence that starts with the server's name.
  [[nodiscard]] std::string about(std::string_view cause) const;
  [[nodiscard]] Error error(std::string_view cause, Error::Origin origin) const;

  void tell_client(Notification notification) const;

  Executor executor;
  std::shared_ptr<http::Client> http;
  UpstreamOptions options;
  ClientProfile client;
  std::shared_ptr<Caller> standing;  ///< May be null.

 private:
  class Chore;
  static Task<> run_chore(std::unique_ptr<Chore> chore, Task<> task);

  std::stop_source closing_;
  std::size_t chores_ = 0;
  Signal idle_;
};

/// Doubles from a tenth of a second to half a minute.
[[nodiscard]] Clock::duration back_off(unsigned failures);

}  // namespace autogate::mcp::upstream
