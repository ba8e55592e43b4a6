#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/store/reading/line.hpp"
#include "gateway/store/times.hpp"

namespace autogate::store {

/// Which lines of the audit log are wanted. Outcomes are, only when one call is.
class AuditFilter {
 public:
  struct Field {
    std::string_view name;
    std::string_view AuditLine::*member;
  };

  /// What `require` takes.
  static constexpr std::array<Field, 7> fields{{{"decision", &AuditLine::decision},
                                                {"stage", &AuditLine::stage},
                                                {"server", &AuditLine::server},
                                                {"tool", &AuditLine::tool},
                                                {"principal", &AuditLine::principal},
                                                {"conversation", &AuditLine::conversation},
                                                {"call", &AuditLine::call}}};

  void require(const Field& field, std::string_view value);
  /// Each word must be somewhere in the line, in either letter case.
  void require_words(std::string_view words);
  void require_since(Time time) { since_ = iso_time(time); }

  [[nodiscard]] bool is_for_one_call() const { return one_call_; }
  [[nodiscard]] bool is_too_old(std::string_view time) const { return time < since_; }
  /// False if none of `lines` can match. Far quicker than looking at each.
  [[nodiscard]] bool may_match_in(std::string_view lines) const;
  [[nodiscard]] bool matches(const AuditLine& line) const;

 private:
  [[nodiscard]] bool has_words(std::string_view text) const;

  std::vector<std::pair<std::string_view AuditLine::*, std::string>> values_;
  std::vector<std::string> words_;
  std::string since_;
  bool one_call_ = false;
};

/// A time as people give it: `30m`, `12h` or `7d` before `now`, or `2026-03-09`, or that with a
/// time of day, in UTC.
[[nodiscard]] std::optional<Time> parse_since(std::string_view text, Time now);

}  // namespace autogate::store
