#include "gateway/store/sqlite/pool.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "gateway/store/disk.hpp"

namespace autogate::store::sqlite {
namespace {

// `expires` is Unix time in milliseconds.
constexpr std::string_view schema = R"(
  CREATE TABLE records(key BLOB PRIMARY KEY, expires INTEGER, value BLOB NOT NULL);
  CREATE INDEX records_by_expiry ON records(expires);
  CREATE TABLE lists(name BLOB PRIMARY KEY, expires INTEGER NOT NULL) WITHOUT ROWID;
  CREATE INDEX lists_by_expiry ON lists(expires);
  CREATE TABLE items(list BLOB, rank INTEGER, value BLOB NOT NULL, PRIMARY KEY(list, rank))
    WITHOUT ROWID;
)";

std::int64_t format_of(Database& database) {
  Rows rows = database.query("PRAGMA user_version");
  rows.next();
  return rows.number(0);
}

void create_tables(Database& database) {
  database.run_script("PRAGMA journal_mode = WAL");
  database.transact([&] {
    if (format_of(database) != 0) return;  // Another process was quicker.
    database.run_script(std::string(schema) +
                        "PRAGMA user_version = " + std::to_string(store_format));
  });
}

}  // namespace

void Pool::GiveBack::operator()(Database* database) const {
  const std::lock_guard lock(pool->mutex_);
  pool->idle_.emplace_back(database);
}

Pool::Pool(const std::string& directory)
    : database_path_(directory + "/store.db"), revisions_path_(directory + "/store.revisions") {}

Pool::~Pool() {
  if (revisions_ != nullptr) munmap(revisions_, sizeof(Revisions));
}

Pool::Lease Pool::borrow() {
  const std::lock_guard lock(mutex_);
  if (!idle_.empty() && idle_.back()->has_moved()) idle_.clear();
  if (idle_.empty()) idle_.push_back(connect());
  Lease lease(idle_.back().release(), GiveBack{this});
  idle_.pop_back();
  return lease;
}

std::unique_ptr<Database> Pool::connect() {
  // SQLite gives its side files this one's permissions. Only a new file may be opened here: closing
  // it drops all of this process's locks on it.
  if (!open_private(database_path_, O_WRONLY | O_EXCL).is_open() && errno != EEXIST) {
    fail_to("create the store", database_path_);
  }
  auto database = std::make_unique<Database>(database_path_);
  database->run_script(
      "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST; PRAGMA cache_size = -256");
  const std::int64_t format = format_of(*database);
  if (format > store_format) throw newer_format("the store " + database_path_, format);
  if (format == 0) create_tables(*database);
  map_revisions();
  return database;
}

void Pool::map_revisions() {
  const mcp::Descriptor file = open_private(revisions_path_, O_RDWR);
  struct stat status {};
  if (!file.is_open() || fstat(file.number(), &status) != 0) fail_to("open", revisions_path_);
  // With its blocks in place, a full disk cannot turn a write to the mapping into SIGBUS.
  if (static_cast<std::size_t>(status.st_size) < sizeof(Revisions)) {
    const int cause = posix_fallocate(file.number(), 0, sizeof(Revisions));
    if (cause != 0) fail_to("write", revisions_path_, cause);
  }
  // The file may be a new one. It takes the old one's address, which other threads are using.
  const int placement = revisions_ == nullptr ? 0 : MAP_FIXED;
  void* mapped = mmap(revisions_, sizeof(Revisions), PROT_READ | PROT_WRITE, MAP_SHARED | placement,
                      file.number(), 0);
  if (mapped == MAP_FAILED) fail_to("map", revisions_path_);
  revisions_ = static_cast<Revisions*>(mapped);
}

}  // namespace autogate::store::sqlite
