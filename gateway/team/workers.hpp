#pragma once

#include <memory>
#include <vector>

#include "mcp/async.hpp"

namespace autogate::team {

/// Event loops, each with a thread of its own. Whatever uses their executors must go before them.
class Workers {
 public:
  explicit Workers(std::size_t count);
  ~Workers();

  [[nodiscard]] std::vector<mcp::Executor> executors() const;

  /// Runs the loops, the first on this thread, until `task` has ended there. Then drops the work
  /// that is left, while what it refers to still lives, and rethrows what `task` threw.
  void run(mcp::Task<> task);

 private:
  class Loop;
  std::vector<std::unique_ptr<Loop>> loops_;
};

}  // namespace autogate::team
