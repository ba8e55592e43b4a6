#pragma once

#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "policy/places.hpp"

namespace autogate::policy {

struct Tool;

class BadRule : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws BadRule, saying what is wrong.
void check_rule(std::string_view rule);

/// Rules as users write them.
struct RuleTexts {
  std::vector<std::string> allow;
  std::vector<std::string> ask;
  std::vector<std::string> deny;
  std::vector<std::string> approver_only;  ///< Ask rules that only an approver can answer.
};

/// Resolves the symlinks in as much of an absolute path as exists.
using RealPath = std::string (*)(const std::string& path);

/// Rules, parsed and indexed. Immutable; copies share them.
class RuleSet {
 public:
  RuleSet();
  /// With `real_path`, a rule on a path that passes through a symlink also covers where that
  /// leads. Throws BadRule.
  RuleSet(const RuleTexts& texts, const Places& places, RealPath real_path = nullptr);

  /// The allow rules that are too broad for auto mode, those that cover all of a shell or agent
  /// tool among `tools` included.
  [[nodiscard]] std::vector<std::string> suspended(std::span<const Tool> tools = {}) const;
  /// Some rule that names a server other than `server`, if there is one.
  [[nodiscard]] std::optional<std::string> naming_other_than(std::string_view server) const;

  struct Index;
  [[nodiscard]] const Index& index() const { return *index_; }

 private:
  std::shared_ptr<const Index> index_;
};

}  // namespace autogate::policy
