#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gateway/clients/notices.hpp"
#include "gateway/store/records.hpp"
#include "mcp/platform.hpp"

namespace autogate::clients {

using mcp::Task;

/// The nearest ancestor that is no shell or launcher.
[[nodiscard]] mcp::platform::ProcessInfo client_process();

/// A short name for `text` in a key. It is quick, and not collision-proof, so it grants nothing.
[[nodiscard]] std::string label_of(std::string_view text);

/// What the hooks and gateways of one client process leave for each other in the store.
class Noticeboard {
 public:
  Noticeboard(std::shared_ptr<store::Records> records, const mcp::platform::ProcessInfo& client);

  /// The conversation that the person last spoke in. Empty until a hook has fired.
  Task<std::optional<std::string>> latest_conversation();
  /// Whether that is known to be still empty, which takes no I/O.
  [[nodiscard]] bool still_unhooked() const;
  Task<> set_latest_conversation(std::string conversation);

  /// It lapses in days unless it is repeated.
  Task<> announce(const GatedServer& server);
  /// The servers whose gateways still run, and whose names begin `name` by their letters and
  /// digits. All of them, without a name.
  Task<std::vector<GatedServer>> gated_servers(std::string name = "");

  /// Replaces what was left for the same call. `call_id` is the client's, if it gives one.
  Task<> expect(policy::Call call, std::string call_id, ExpectedCall expected);
  /// Each notice is found once.
  Task<std::optional<ExpectedCall>> claim(policy::Call call);
  /// For a gateway that does not know its client's process, as behind an unknown launcher.
  Task<std::optional<std::string>> claim_by_id(policy::Call call, std::string call_id);
  /// Removes the notices of calls that were put to the person and have not come, and returns them.
  Task<std::vector<ExpectedCall>> withdraw_questions();

 private:
  /// Also enters `key` in `list`, since a search by prefix is slow on Redis.
  Task<> put_listed(std::string list, std::string key, std::string value,
                    std::chrono::seconds lifetime);
  Task<std::set<std::string>> listed_keys(std::string list, std::chrono::seconds lifetime);

  std::shared_ptr<store::Records> records_;
  std::string prefix_;
  std::string latest_key_;
  std::optional<std::uint64_t> unhooked_at_;  ///< The revision at which there was no such record.
};

}  // namespace autogate::clients
