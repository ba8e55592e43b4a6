#include "mcp/upstream/context.hpp"

#include <algorithm>

namespace autogate::mcp::upstream {

class Context::Chore {
 public:
  Chore(std::shared_ptr<Context> context, std::shared_ptr<void> owner)
      : context_(std::move(context)), owner_(std::move(owner)) {
    if (context_->chores_++ == 0) context_->idle_.reset();
  }
  Chore(const Chore&) = delete;
  Chore& operator=(const Chore&) = delete;
  ~Chore() {
    if (--context_->chores_ == 0) context_->idle_.raise();
  }

 private:
  std::shared_ptr<Context> context_;
  std::shared_ptr<void> owner_;
};

Context::Context(Executor on, std::shared_ptr<http::Client> http_client, UpstreamOptions settings,
                 ClientProfile profile, std::shared_ptr<Caller> standing_caller)
    : executor(std::move(on)),
      http(std::move(http_client)),
      options(std::move(settings)),
      client(std::move(profile)),
      standing(std::move(standing_caller)) {
  if (!client.info.is_object()) {
    client.info = Json::trusted(R"({"name":"autogate","version":")" AUTOGATE_VERSION R"("})");
  }
  if (!client.capabilities.is_object()) client.capabilities = Object().to_json();
}

void Context::start_chore(std::shared_ptr<void> owner, Task<> task) {
  spawn(executor,
        run_chore(std::make_unique<Chore>(shared_from_this(), std::move(owner)), std::move(task)));
}

Task<> Context::run_chore([[maybe_unused]] std::unique_ptr<Chore> chore, Task<> task) {
  co_await std::move(task);
}

Task<> Context::close() {
  const auto self = shared_from_this();
  closing_.request_stop();
  while (chores_ > 0) co_await idle_.wait();
  standing.reset();
}

std::string Context::about(std::string_view cause) const {
  return ("server \"" + options.name + "\" ").append(cause);
}

Error Context::error(std::string_view cause, Error::Origin origin) const {
  return {.message = about(cause), .origin = origin};
}

void Context::tell_client(Notification notification) const {
  if (standing) standing->notify(std::move(notification));
}

Clock::duration back_off(unsigned failures) {
  const std::chrono::milliseconds doubled(100U << std::min(failures, 10U));
  return std::min<Clock::duration>(doubled, std::chrono::seconds(30));
}

}  // namespace autogate::mcp::upstream
