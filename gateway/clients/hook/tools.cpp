#include "gateway/clients/hook/tools.hpp"

#include <boost/json/parse.hpp>

#include "config/profiles.hpp"
#include "gateway/clients/data.hpp"

namespace autogate::clients {
namespace {

/// Qwen Code ends a name that it had to change with this: FNV-1a in base 36.
std::string qwen_suffix(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : name) hash = (hash ^ byte) * 16777619U;
  std::string suffix = "_0000000";
  for (auto digit = suffix.rbegin(); hash > 0; hash /= 36, ++digit) {
    *digit = "0123456789abcdefghijklmnopqrstuvwxyz"[hash % 36];
  }
  return suffix;
}

std::string with_underscores(std::string_view name) {
  std::string spelt = policy::rule_spelling(name);
  std::ranges::replace(spelt, '-', '_');
  return spelt;
}

enum class Likeness { none, respelt, exact };

Likeness likeness(const HookForm& form, const std::string& shown, const std::string& full) {
  if (shown == full) return Likeness::exact;
  if (shown == policy::rule_spelling(full)) return Likeness::respelt;
  if (form.can_ask) return shown.ends_with(qwen_suffix(full)) ? Likeness::respelt : Likeness::none;
  return shown == with_underscores(full) ? Likeness::respelt : Likeness::none;
}

}  // namespace

std::optional<policy::Tool> builtin_tool(const Client& client, const HookEvent& event) {
  const json::value all = json::parse(data_file("tools.json"));
  const json::value& described = member(member(all, client.name), event.tool);
  if (!described.is_object()) return std::nullopt;

  // These two are of use only for a client's tools, and so are no part of a profile's format.
  json::value entry = described;
  std::string alias = text_of(take_member(entry, "alias"));
  std::string subject = text_of(take_member(entry, "subject"));
  json::object one;
  one[event.tool] = std::move(entry);
  policy::Tool tool{.name = event.tool,
                    .profile = config::parse_profile(one).at(event.tool),
                    .shares_file_system = true,
                    .base_directory = event.directory};
  tool.profile.alias = std::move(alias);
  tool.profile.subject = std::move(subject);
  return tool;
}

policy::Tool opaque_tool(const HookForm& form, const HookEvent& event) {
  if (event.is_own_tool || !event.tool.starts_with(form.mcp_prefix)) return {.name = event.tool};
  const std::string rest = event.tool.substr(form.mcp_prefix.size());
  const std::size_t end = rest.find(form.mcp_separator, event.server.size());
  if (end == std::string::npos || end == 0) return {.server = event.server, .name = event.tool};
  return {.server = rest.substr(0, end), .name = rest.substr(end + form.mcp_separator.size())};
}

std::optional<GatedTool> gated_tool(const HookForm& form, const HookEvent& event,
                                    const std::vector<GatedServer>& servers) {
  std::optional<GatedTool> found;
  Likeness best = Likeness::respelt;
  bool is_ambiguous = false;
  for (const GatedServer& server : servers) {
    if (!event.server.empty() && event.server != server.name) continue;
    const std::string start =
        std::string(form.mcp_prefix) + server.name + std::string(form.mcp_separator);
    for (const routing::OfferedTool& offered : server.tools) {
      const Likeness like = likeness(form, event.tool, start + offered.listed_name);
      if (like < best) continue;
      // Several gateways may run the same server.
      is_ambiguous = found && like == best &&
                     (is_ambiguous || found->offered.tool->server != server.name ||
                      found->offered.listed_name != offered.listed_name);
      best = like;
      found = GatedTool{server.options, offered};
    }
  }
  return is_ambiguous ? std::nullopt : found;
}

}  // namespace autogate::clients
