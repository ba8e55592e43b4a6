#include "gateway/store/audit.hpp"

#include <array>
#include <mutex>
#include <optional>

#include <unistd.h>

#include "gateway/store/audit_file.hpp"
#include "gateway/store/background.hpp"
#include "gateway/store/json_lines.hpp"

namespace autogate::store {
namespace {

constexpr int audit_format = 1;
constexpr std::array<std::string_view, 6> outcome_names{"succeeded", "tool_error", "protocol_error",
                                                        "not_sent",  "cancelled",  "unknown"};

// So many outcomes in each window are written at once. Further ones share the next decision's
// write, which under heavy traffic halves the system calls.
constexpr int prompt_outcomes = 10;
constexpr std::chrono::milliseconds outcome_window(25);

constexpr std::size_t largest_idle_buffer = std::size_t{64} << 10U;

ObjectWriter start_line(std::string& out, std::string_view call) {
  ObjectWriter line(out);
  line.number("v", audit_format);
  line.time("time", time_now());
  line.text("call", call);
  return line;
}

void append_decision(std::string& out, const AuditRecord& record) {
  ObjectWriter line = start_line(out, record.call);
  line.text("conversation", record.conversation);
  line.text("principal", record.principal);
  line.text("server", record.server);
  line.text("tool", record.tool);
  line.text_if_any("kind", record.kind);
  line.text("decision", record.allowed ? "allow" : "refuse");
  line.text("stage", name_of(record.stage));
  line.text("reason", record.reason);
  line.text_if_any("cause", record.cause);
  line.text_if_any("approver", record.approver);
  line.text_if_any("approval", record.approval);
  line.text_if_any("traceparent", record.traceparent);
  line.number("micros", record.took.count());
  if (record.input_tokens != 0) line.number("inputTokens", record.input_tokens);
  if (record.output_tokens != 0) line.number("outputTokens", record.output_tokens);
  line.json("projection", record.projection);
  line.close();
  out += '\n';
}

void append_outcome(std::string& out, std::string_view call, Outcome outcome,
                    std::chrono::microseconds took) {
  ObjectWriter line = start_line(out, call);
  line.text("outcome", outcome_names[static_cast<std::size_t>(outcome)]);
  line.number("micros", took.count());
  line.close();
  out += '\n';
}

}  // namespace

struct AuditLog::Batch {
  std::optional<std::string> failure;
};

class AuditLog::Writer {
 public:
  explicit Writer(config::Audit settings) : to_stdout_(settings.to_stdout) {
    if (!settings.path.empty() || !to_stdout_) file_.emplace(std::move(settings));
  }

  std::shared_ptr<const Batch> stage(const AuditRecord& record) {
    // Other threads wait for the write alone.
    thread_local std::string line;
    line.clear();
    append_decision(line, record);
    const std::lock_guard lock(mutex_);
    lines_ += line;
    if (line.capacity() > largest_idle_buffer) std::string().swap(line);
    return open_batch_;
  }

  void commit(const Batch& batch) {
    const std::lock_guard lock(mutex_);
    if (&batch == open_batch_.get()) write();
    if (batch.failure) throw Unavailable(*batch.failure);
  }

  void finished(std::string_view call, Outcome outcome, std::chrono::microseconds took) {
    const std::lock_guard lock(mutex_);
    append_outcome(lines_, call, outcome, took);
    if (flush_is_due_) return;
    if (!traffic_is_heavy()) return write();
    flush_is_due_ = true;
    background_.after(outcome_window, [this] { flush(); });
  }

  void flush() {
    const std::lock_guard lock(mutex_);
    flush_is_due_ = false;
    write();
  }

 private:
  bool traffic_is_heavy() {
    if (const auto now = mcp::Clock::now(); now >= window_end_) {
      window_end_ = now + outcome_window;
      outcomes_in_window_ = 0;
    }
    return ++outcomes_in_window_ > prompt_outcomes;
  }

  /// After a failure the batch's decisions are refused, and its outcomes stay unknown.
  void write() {
    if (lines_.empty()) return;
    try {
      if (file_) file_->append(lines_);
      if (to_stdout_) write_to_stream(STDOUT_FILENO, lines_, "stdout");
    } catch (const std::exception& error) {
      open_batch_->failure = error.what();
    }
    open_batch_ = std::make_shared<Batch>();
    lines_.clear();
    if (lines_.capacity() > largest_idle_buffer) std::string().swap(lines_);
  }

  const bool to_stdout_;
  std::mutex mutex_;
  std::optional<AuditFile> file_;
  std::string lines_;
  std::shared_ptr<Batch> open_batch_ = std::make_shared<Batch>();
  mcp::Deadline window_end_;
  int outcomes_in_window_ = 0;
  bool flush_is_due_ = false;
  Background background_;
};

AuditLog::AuditLog(config::Audit settings)
    : writer_(std::make_unique<Writer>(std::move(settings))) {}

AuditLog::~AuditLog() { writer_->flush(); }

std::shared_ptr<const AuditLog::Batch> AuditLog::stage(const AuditRecord& record) {
  return writer_->stage(record);
}

void AuditLog::commit(const Batch& batch) { writer_->commit(batch); }

void AuditLog::finished(std::string_view call, Outcome outcome, std::chrono::microseconds took) {
  writer_->finished(call, outcome, took);
}

}  // namespace autogate::store
