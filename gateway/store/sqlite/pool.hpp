#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "gateway/store/revisions.hpp"
#include "gateway/store/sqlite/database.hpp"

namespace autogate::store::sqlite {

/// The store's files in one directory, opened on first use. Each thread that is using them has a
/// connection of its own, so that none waits for another.
class Pool {
 public:
  struct GiveBack {
    void operator()(Database* database) const;
    Pool* pool;
  };
  using Lease = std::unique_ptr<Database, GiveBack>;

  explicit Pool(const std::string& directory);
  ~Pool();

  /// Throws Busy or Unavailable.
  [[nodiscard]] Lease borrow();
  /// Shared by every process that uses the directory. Null until the first `borrow`.
  [[nodiscard]] Revisions* revisions() const { return revisions_; }

 private:
  std::unique_ptr<Database> connect();
  void map_revisions();

  std::string database_path_;
  std::string revisions_path_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Database>> idle_;
  std::atomic<Revisions*> revisions_ = nullptr;
};

}  // namespace autogate::store::sqlite
