#include "gateway/clients/hook/traces.hpp"

#include <ctime>

namespace autogate::clients {

mcp::Task<> Traces::note_fired(std::string event) {
  // A write costs the hook more than a read, and the time need only be rough.
  const auto last = co_await last_fired(event);
  if (last && std::chrono::abs(std::chrono::system_clock::now() - *last) < std::chrono::seconds(10))
    co_return;
  co_await records_->put(prefix_ + "fired/" + event, std::to_string(std::time(nullptr)),
                         std::nullopt);
}

mcp::Task<std::optional<std::chrono::system_clock::time_point>> Traces::last_fired(
    std::string event) {
  const std::optional<std::string> time = co_await records_->get(prefix_ + "fired/" + event);
  if (!time) co_return std::nullopt;
  co_return std::chrono::system_clock::from_time_t(std::stoll(*time));
}

mcp::Task<> Traces::note_ungated(const std::string& server) {
  return records_->put(prefix_ + "ungated/" + server, server, std::chrono::hours(24));
}

mcp::Task<std::vector<std::string>> Traces::ungated_servers() {
  const auto found = co_await records_->with_prefix(prefix_ + "ungated/");
  std::vector<std::string> servers;
  servers.reserve(found.size());
  for (const auto& [key, server] : found) servers.push_back(server);
  co_return servers;
}

}  // namespace autogate::clients
