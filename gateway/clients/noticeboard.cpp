#include "gateway/clients/noticeboard.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <unistd.h>

#include "policy/path.hpp"

namespace autogate::clients {
namespace {

using mcp::platform::ProcessInfo;

constexpr std::chrono::hours conversation_notice_lifetime{24 * 7};
constexpr std::chrono::hours server_notice_lifetime{48};
/// Long enough for a person to answer the client's own prompt.
constexpr std::chrono::minutes call_notice_lifetime{5};
constexpr std::size_t most_listed = 512;

constexpr auto launchers = std::to_array<std::string_view>(
    {"sh",  "bash", "dash",  "zsh",     "ksh",    "fish",   "ash",     "busybox",
     "env", "nice", "nohup", "timeout", "stdbuf", "setsid", "sudo",    "npm",
     "npx", "uv",   "uvx",   "mise",    "direnv", "op",     "doppler", "dotenv"});

bool is_launcher(const ProcessInfo& process) {
  if (process.command_line.empty()) return false;
  // npm retitles itself `npm exec ...`, and a login shell's name starts with a dash.
  std::string_view name = process.command_line.front();
  name = name.starts_with("npm ") ? "npm" : policy::last_name(name);
  if (name.starts_with('-')) name.remove_prefix(1);
  return std::ranges::find(launchers, name) != launchers.end();
}

/// In microseconds, since a list keeps one item of each rank.
std::int64_t rank_of(std::chrono::system_clock::time_point time) {
  return time.time_since_epoch() / std::chrono::microseconds(1);
}

/// Machines may share one Redis.
std::string host_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "";
}

/// Only the letters and digits of a name, which is what every client's spelling of it keeps.
std::string bare_name(std::string_view name) {
  std::string bare(name);
  std::erase_if(bare, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return bare;
}

std::string call_label(const policy::Call& call) {
  return label_of(bare_name(call.tool->server + call.tool->name) + call.arguments.canonical());
}

std::string id_key(const policy::Call& call, const std::string& call_id) {
  return "client-call:" + label_of(call_id) + call_label(call);
}

}  // namespace

ProcessInfo client_process() {
  const std::vector<ProcessInfo> ancestors = mcp::platform::ancestors(is_launcher);
  return ancestors.empty() ? mcp::platform::own_process() : ancestors.back();
}

std::string label_of(std::string_view text) {
  return std::to_string(std::hash<std::string_view>()(text));
}

// The version is in the key, since the notices of another release may have other fields.
Noticeboard::Noticeboard(std::shared_ptr<store::Records> records, const ProcessInfo& client)
    : records_(std::move(records)),
      prefix_("client:" AUTOGATE_VERSION "/" + host_name() + "/" + std::to_string(client.pid) +
              "-" + std::to_string(client.started) + "/"),
      latest_key_(prefix_ + "latest") {}

Task<std::optional<std::string>> Noticeboard::latest_conversation() {
  const std::optional<std::uint64_t> revision = records_->revision(latest_key_);
  std::optional<std::string> conversation = co_await records_->get(latest_key_);
  unhooked_at_ = conversation ? std::nullopt : revision;
  co_return conversation;
}

bool Noticeboard::still_unhooked() const {
  return unhooked_at_ && unhooked_at_ == records_->revision(latest_key_);
}

Task<> Noticeboard::set_latest_conversation(std::string conversation) {
  return records_->put(latest_key_, std::move(conversation), conversation_notice_lifetime);
}

Task<> Noticeboard::put_listed(std::string list, std::string key, std::string value,
                               std::chrono::seconds lifetime) {
  co_await records_->put(prefix_ + key, std::move(value), lifetime);
  std::vector<store::Addition> additions{
      {prefix_ + list,
       {{rank_of(std::chrono::system_clock::now()), std::move(key)}},
       most_listed,
       lifetime}};
  co_await records_->add(std::move(additions));
}

Task<std::set<std::string>> Noticeboard::listed_keys(std::string list,
                                                     std::chrono::seconds lifetime) {
  const std::vector<store::Item> items = co_await records_->items(prefix_ + list, most_listed);
  const std::int64_t oldest = rank_of(std::chrono::system_clock::now() - lifetime);
  std::set<std::string> keys;
  for (const store::Item& item : items) {
    if (item.rank >= oldest) keys.insert(item.value);
  }
  co_return keys;
}

Task<> Noticeboard::announce(const GatedServer& server) {
  return put_listed("servers",
                    bare_name(server.name) + "/" + label_of(server.name) + "/" +
                        std::to_string(server.gateway.pid),
                    write_gated_server(server), server_notice_lifetime);
}

Task<std::vector<GatedServer>> Noticeboard::gated_servers(std::string name) {
  const std::set<std::string> keys = co_await listed_keys("servers", server_notice_lifetime);
  name = bare_name(name);
  std::vector<GatedServer> servers;
  for (const std::string& key : keys) {
    if (!name.empty() && !name.starts_with(key.substr(0, key.find('/')))) continue;
    const auto record = co_await records_->get(prefix_ + key);
    if (!record) continue;
    if (auto server = read_gated_server(*record)) servers.push_back(std::move(*server));
  }
  co_return servers;
}

Task<> Noticeboard::expect(policy::Call call, std::string call_id, ExpectedCall expected) {
  const std::string record = write_expected_call(expected);
  if (expected.approval.empty()) {
    co_await records_->put(prefix_ + call_label(call), record, call_notice_lifetime);
  } else {
    co_await put_listed("questions", call_label(call), record, call_notice_lifetime);
  }
  if (call_id.empty()) co_return;
  co_await records_->put(id_key(call, call_id), expected.conversation, call_notice_lifetime);
}

Task<std::optional<ExpectedCall>> Noticeboard::claim(policy::Call call) {
  const auto record = co_await records_->take(prefix_ + call_label(call));
  if (!record) co_return std::nullopt;
  co_return read_expected_call(*record);
}

Task<std::optional<std::string>> Noticeboard::claim_by_id(policy::Call call, std::string call_id) {
  co_return co_await records_->get(id_key(call, call_id));
}

Task<std::vector<ExpectedCall>> Noticeboard::withdraw_questions() {
  const std::set<std::string> keys = co_await listed_keys("questions", call_notice_lifetime);
  std::vector<ExpectedCall> withdrawn;
  for (const std::string& key : keys) {
    const auto record = co_await records_->get(prefix_ + key);
    if (!record) continue;
    ExpectedCall call = read_expected_call(*record);
    if (call.approval.empty()) continue;
    const bool removed =
        co_await records_->replace(prefix_ + key, record, std::nullopt, std::nullopt);
    if (removed) withdrawn.push_back(std::move(call));
  }
  co_return withdrawn;
}

}  // namespace autogate::clients
