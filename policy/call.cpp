#include "policy/call.hpp"

#include <array>
#include <cctype>
#include <iterator>

#include <boost/algorithm/hex.hpp>
#include <openssl/sha.h>

#include "policy/names.hpp"

namespace autogate::policy {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>(
    {"opaque", "safe", "read", "write", "shell", "sql", "fetch", "agent"});

constexpr auto operation_names = std::to_array<std::string_view>(
    {"plain", "list", "glob", "search", "edit", "notebook", "move"});

// OpenSSL's current interface spends a millisecond loading providers, which a hook cannot spare.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
std::string digest_of_fields(std::initializer_list<std::string_view> fields) {
  SHA256_CTX context;
  SHA256_Init(&context);
  for (const std::string_view field : fields) {
    const std::string length = std::to_string(field.size()) + ':';
    SHA256_Update(&context, length.data(), length.size());
    SHA256_Update(&context, field.data(), field.size());
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_Final(digest.data(), &context);
  std::string hex;
  boost::algorithm::hex_lower(digest, std::back_inserter(hex));
  return hex;
}
#pragma GCC diagnostic pop

}  // namespace

std::string_view name_of(Kind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

std::optional<Kind> kind_named(std::string_view name) {
  return enumerator_named<Kind>(kind_names, name);
}

std::optional<Operation> operation_named(std::string_view name) {
  return enumerator_named<Operation>(operation_names, name);
}

std::string rule_spelling(std::string_view name) {
  std::string spelt;
  spelt.reserve(name.size());
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte & 0xC0U) == 0x80U) continue;  // The rest of a character that is already replaced.
    spelt += std::isalnum(byte) != 0 || letter == '-' ? letter : '_';
  }
  return spelt;
}

std::string rule_name(const Tool& tool) {
  if (tool.server.empty()) return tool.name;
  return "mcp__" + rule_spelling(tool.server) + "__" + rule_spelling(tool.name);
}

std::string fingerprint(const Call& call) {
  const Tool& tool = *call.tool;
  return digest_of_fields(
      {tool.server, tool.name, tool.base_directory.value_or(""), call.arguments.canonical()});
}

}  // namespace autogate::policy
