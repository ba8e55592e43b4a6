#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gateway/store/records.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace autogate::store::sqlite {

/// Another connection holds the lock. Nothing was changed, so the operation can be tried again.
class Busy : public Unavailable {
  using Unavailable::Unavailable;
};

class Database;

/// A statement that is running. All text is bound and read as bytes.
class Rows {
 public:
  Rows(const Database& database, sqlite3_stmt* statement);

  void bind(int place, std::string_view bytes);
  void bind(int place, std::optional<std::int64_t> number);

  /// Moves to the next row, if there is one.
  bool next();
  [[nodiscard]] std::string bytes(int column) const;
  [[nodiscard]] std::int64_t number(int column) const;

 private:
  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// One connection, for one thread at a time. It never waits for a lock, but throws Busy.
class Database {
 public:
  /// The file exists already.
  explicit Database(std::string path);

  /// `sql` is a literal, prepared once. `values` outlive the rows.
  template <typename... Values>
  Rows query(const char* sql, const Values&... values) {
    Rows rows(*this, prepared(sql));
    [[maybe_unused]] int place = 0;
    (rows.bind(++place, values), ...);
    return rows;
  }

  template <typename... Values>
  void run(const char* sql, const Values&... values) {
    query(sql, values...).next();
  }

  void run_script(const std::string& sql);

  /// Runs `work` under the write lock, wholly or not at all.
  template <typename Work>
  void transact(Work work) {
    run("BEGIN IMMEDIATE");
    try {
      work();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

  /// The length of the write-ahead log after this connection's last commit; zero if asked again.
  [[nodiscard]] int take_log_pages() { return std::exchange(log_pages_, 0); }
  /// Moves the write-ahead log into the database and empties it, as far as other users allow.
  void checkpoint();
  /// Whether the file has been deleted or replaced since it was opened.
  [[nodiscard]] bool has_moved() const;

  /// Throws unless `status` is a success.
  void check(int status) const;

 private:
  sqlite3_stmt* prepared(const char* sql);
  void roll_back();

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> statements_;
  int log_pages_ = 0;
};

}  // namespace autogate::store::sqlite
