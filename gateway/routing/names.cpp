#include "gateway/routing/names.hpp"

#include "mcp/crypto.hpp"

namespace autogate::routing {
namespace {

constexpr std::size_t longest_name = 64;
constexpr std::size_t name_digest_digits = 8;
constexpr std::size_t longest_stem = longest_name - name_digest_digits - 1;

std::string prefix_of(std::string_view server) { return policy::rule_spelling(server) + "__"; }

}  // namespace

Naming::Naming(const config::Settings& settings, std::string_view server)
    : server_(server), prefix_(prefix_of(server)) {
  for (const config::Server& other : settings.servers) {
    std::string theirs = prefix_of(other.name);
    const bool spelt_alike = theirs == prefix_ && other.name < server_;
    if (spelt_alike || (theirs != prefix_ && theirs.starts_with(prefix_))) {
      taken_prefixes_.push_back(std::move(theirs));
    }
  }
}

std::string Naming::listed(std::string_view name) const {
  if (!prefixes()) return std::string(name);
  std::string plain = prefix_ + policy::rule_spelling(name);
  const bool taken = std::ranges::any_of(
      taken_prefixes_, [&plain](const std::string& other) { return plain.starts_with(other); });
  if (!taken && plain.size() <= longest_name && plain.substr(prefix_.size()) == name) return plain;

  const std::string digest = mcp::to_hex(mcp::sha256(server_ + '\0' + std::string(name)));
  return plain.substr(0, longest_stem) + '_' + digest.substr(0, name_digest_digits);
}

bool Naming::may_own(std::string_view listed) const {
  return listed.starts_with(std::string_view(prefix_).substr(0, longest_stem));
}

}  // namespace autogate::routing
