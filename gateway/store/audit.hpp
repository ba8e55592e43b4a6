#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "config/settings.hpp"
#include "gateway/store/records.hpp"
#include "policy/stage.hpp"

namespace autogate::store {

/// One decided call. All text is already redacted.
struct AuditRecord {
  std::string_view call;
  std::string_view conversation;
  std::string_view principal;
  std::string_view server;
  std::string_view tool;
  std::string_view kind;
  bool allowed = false;
  policy::Stage stage = policy::Stage::error;
  std::string_view reason;
  std::string_view cause;  ///< Why a person was needed, if one was.
  std::string_view approver;
  std::string_view approval;    ///< The id of a pending approval.
  std::string_view projection;  ///< JSON.
  std::string_view traceparent;
  std::chrono::microseconds took{};
  long input_tokens = 0;
  long output_tokens = 0;
};

enum class Outcome { succeeded, tool_error, protocol_error, not_sent, cancelled, unknown };

/// Callable from any thread, and safe beside other processes that write the same file.
class AuditLog {
 public:
  explicit AuditLog(config::Audit settings);
  ~AuditLog();

  /// The lines that go into one write.
  struct Batch;

  /// Takes the line in. It is safe only after `commit`, so that several can share a write.
  [[nodiscard]] std::shared_ptr<const Batch> stage(const AuditRecord& record);
  /// Returns once the kernel has the batch. Throws Unavailable.
  void commit(const Batch& batch);
  void decided(const AuditRecord& record) { commit(*stage(record)); }

  /// Under heavy traffic the line may wait a few milliseconds for company. Never throws.
  void finished(std::string_view call, Outcome outcome, std::chrono::microseconds took);

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace autogate::store
