#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace autogate::store {

/// One line of the audit log, as views into it. Texts are still escaped as in JSON, without their
/// quotes. What the line lacks is empty.
struct AuditLine {
  std::string_view whole;
  std::string_view time;
  std::string_view call;
  std::string_view conversation;
  std::string_view principal;
  std::string_view server;
  std::string_view tool;
  std::string_view kind;
  std::string_view decision;
  std::string_view stage;
  std::string_view reason;
  std::string_view cause;
  std::string_view approver;
  std::string_view approval;
  std::string_view outcome;
  std::string_view projection;  ///< JSON.
  std::int64_t micros = 0;
  std::int64_t input_tokens = 0;
  std::int64_t output_tokens = 0;

  [[nodiscard]] bool is_decision() const { return !decision.empty(); }
  [[nodiscard]] bool allowed() const { return decision == "allow"; }

  /// Finds the members without building a tree or checking their values, which is many times
  /// quicker. Empty if `text` is not one whole object.
  [[nodiscard]] static std::optional<AuditLine> scan(std::string_view text);
};

/// The text that one of a line's members stands for.
[[nodiscard]] std::string unescaped(std::string_view member);

}  // namespace autogate::store
