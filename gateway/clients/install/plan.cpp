#include "gateway/clients/install/plan.hpp"

#include <filesystem>

#include "config/files.hpp"
#include "policy/path.hpp"

namespace autogate::clients {
namespace {

void remove_file(const FileChange& change) {
  std::filesystem::remove(change.path);
  if (change.made_directory.empty()) return;
  std::error_code not_empty;
  for (auto directory = std::filesystem::path(change.path).parent_path();
       policy::is_within(change.made_directory, directory.native()) && !not_empty;
       directory = directory.parent_path()) {
    std::filesystem::remove(directory, not_empty);
  }
}

}  // namespace

void carry_out(const FileChange& change) {
  if (!change.after) return remove_file(change);
  const auto mode =
      change.before ? std::filesystem::status(change.path).permissions() : config::owner_only;
  config::write_file(change.path, *change.after, mode);
}

void carry_out(const Plan& plan) {
  for (const FileChange& change : plan.changes) {
    if (config::read_file(change.path) == change.before) continue;
    throw ConfigError(
        change.path +
        " has changed in the meantime, so nothing was written: run the command again");
  }
  // However this is cut short, the journal holds the original of every file that is changed.
  Journal during = read_journal();
  const bool journal_changes = during != plan.journal;
  for (const auto& [path, entry] : plan.journal) during[path] = entry;
  if (journal_changes) write_journal(during);
  for (const FileChange& change : plan.changes) carry_out(change);
  if (during != plan.journal) write_journal(plan.journal);
}

}  // namespace autogate::clients
