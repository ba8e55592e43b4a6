#pragma once

#include <memory>

#include "gateway/store/records.hpp"

namespace autogate::clients {

/// What a client's hooks write down for `doctor`.
class Traces {
 public:
  Traces(std::shared_ptr<store::Records> records, std::string_view client)
      : records_(std::move(records)), prefix_("hook:" + std::string(client) + "/") {}

  mcp::Task<> note_fired(std::string event);
  mcp::Task<std::optional<std::chrono::system_clock::time_point>> last_fired(std::string event);

  mcp::Task<> note_ungated(const std::string& server);
  /// Those that were called in the last day with no gateway before them.
  mcp::Task<std::vector<std::string>> ungated_servers();

 private:
  std::shared_ptr<store::Records> records_;
  std::string prefix_;
};

}  // namespace autogate::clients
