#include "gateway/clients/install/journal.hpp"

#include <filesystem>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "config/files.hpp"
#include "gateway/clients/tree.hpp"
#include "mcp/crypto.hpp"

namespace autogate::clients {
namespace {

constexpr int journal_format = 1;

std::string journal_path() { return config::state_directory() + "/installs.json"; }

/// A comment in a config need not be UTF-8, so its bytes are kept in base64.
std::optional<std::string> bytes_of(const json::value& value) {
  return value.is_string() ? mcp::from_base64(text_of(value)) : std::nullopt;
}

}  // namespace

Journal read_journal() {
  const std::optional<std::string> text = config::read_file(journal_path());
  if (!text) return {};
  json::error_code error;
  const json::value tree = json::parse(*text, error);
  if (member(tree, "format") != json::value(journal_format)) {
    throw std::runtime_error(journal_path() +
                             " is damaged, or a newer autogate wrote it. Without "
                             "it, uninstall still restores every entry, though not byte for byte");
  }
  Journal journal;
  for (const auto& [path, entry] : members_of(member(tree, "files"))) {
    const std::vector<std::string> owners = words_of(member(entry, "clients"));
    journal[path] = {.clients = {owners.begin(), owners.end()},
                     .directory = text_at(entry, "directory"),
                     .original = bytes_of(member(entry, "original")),
                     .installed = bytes_of(member(entry, "installed")).value_or(""),
                     .made_directory = text_at(entry, "madeDirectory")};
  }
  return journal;
}

void write_journal(const Journal& journal) {
  if (journal.empty()) {
    std::filesystem::remove(journal_path());
    return;
  }
  json::object files;
  for (const auto& [path, entry] : journal) {
    json::object record{{"clients", json::array(entry.clients.begin(), entry.clients.end())},
                        {"directory", entry.directory},
                        {"installed", mcp::to_base64(entry.installed)},
                        {"madeDirectory", entry.made_directory}};
    if (entry.original) record["original"] = mcp::to_base64(*entry.original);
    files[path] = std::move(record);
  }
  config::write_file(journal_path(),
                     json::serialize(json::object{{"format", journal_format}, {"files", files}}));
}

}  // namespace autogate::clients
