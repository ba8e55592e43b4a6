#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "gateway/store/background.hpp"
#include "gateway/store/conversations.hpp"

namespace autogate::store {

/// The calls that are not yet in the store. They stay here until they are, and writing one twice is
/// harmless, so a reader who looks here first and then in the store misses none.
class CallBatch {
 public:
  explicit CallBatch(Records& records) : records_(records) {}

  void add(const Conversation& conversation, policy::Event call);
  [[nodiscard]] std::vector<Item> unwritten(const Conversation& conversation);
  [[nodiscard]] bool empty();
  Task<> write();

 private:
  struct RankedCall {
    std::int64_t rank = 0;
    policy::Event event;

    [[nodiscard]] std::size_t bytes() const;
  };
  struct Backlog {
    std::chrono::seconds lifetime{};
    std::deque<RankedCall> calls;

    [[nodiscard]] std::vector<Item> items() const;
  };

  void drop_oldest(Backlog& backlog);
  void schedule(mcp::Clock::duration delay);
  Task<> write_on_schedule();

  Records& records_;
  std::mutex mutex_;
  std::unordered_map<std::string, Backlog> backlogs_;  ///< By the list's name.
  std::size_t bytes_ = 0;
  bool scheduled_ = false;
  bool failing_ = false;
  Background background_;
};

}  // namespace autogate::store
