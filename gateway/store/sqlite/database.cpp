#include "gateway/store/sqlite/database.hpp"

#include <sqlite3.h>

namespace autogate::store::sqlite {

Rows::Rows(const Database& database, sqlite3_stmt* statement)
    : database_(database), statement_(statement, &sqlite3_reset) {}

void Rows::bind(int place, std::string_view bytes) {
  const char* data = bytes.empty() ? "" : bytes.data();  // A null pointer would bind NULL.
  database_.check(sqlite3_bind_blob64(statement_.get(), place, data, bytes.size(), SQLITE_STATIC));
}

void Rows::bind(int place, std::optional<std::int64_t> number) {
  database_.check(number ? sqlite3_bind_int64(statement_.get(), place, *number)
                         : sqlite3_bind_null(statement_.get(), place));
}

bool Rows::next() {
  const int status = sqlite3_step(statement_.get());
  database_.check(status);
  return status == SQLITE_ROW;
}

std::string Rows::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column));
  return data == nullptr ? std::string() : std::string(data, size);
}

std::int64_t Rows::number(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

Database::Database(std::string path)
    : path_(std::move(path)), connection_(nullptr, &sqlite3_close) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(status);

  // A checkpoint waits for the disk, so none happens by itself: neither on commit nor on close.
  check(sqlite3_db_config(opened, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
  const auto note_length = [](void* length, sqlite3*, const char*, int pages) {
    *static_cast<int*>(length) = pages;
    return SQLITE_OK;
  };
  sqlite3_wal_hook(opened, note_length, &log_pages_);
}

void Database::run_script(const std::string& sql) {
  check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::checkpoint() {
  // The first pass does the slow part without keeping writers out.
  for (const int mode : {SQLITE_CHECKPOINT_PASSIVE, SQLITE_CHECKPOINT_TRUNCATE}) {
    const int status = sqlite3_wal_checkpoint_v2(connection_.get(), "main", mode, nullptr, nullptr);
    if (status != SQLITE_BUSY) check(status);
  }
}

bool Database::has_moved() const {
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string message =
      "cannot use the store " + path_ + ": " + sqlite3_errmsg(connection_.get());
  if (status == SQLITE_BUSY || status == SQLITE_PROTOCOL) throw Busy(message);
  throw Unavailable(message);
}

sqlite3_stmt* Database::prepared(const char* sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr));
  statements_.try_emplace(sql, statement, &sqlite3_finalize);
  return statement;
}

void Database::roll_back() {
  // It fails only where SQLite has rolled back already, as it does on a full disk.
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace autogate::store::sqlite
