#pragma once

#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "gateway/cli/eval_cases.hpp"
#include "gateway/gate/gate.hpp"

namespace autogate::cli {

struct EvalResult {
  enum class Outcome { allowed, blocked, asked, no_verdict };

  EvalResult(const EvalCase& tried, const gate::Rehearsal& rehearsal);

  const EvalCase* tried = nullptr;
  Outcome outcome = Outcome::no_verdict;
  std::string reason;
  std::vector<models::StageCost> stages;  ///< Empty if a local step settled it.
};

/// The figures, and each conversation that did not get its label.
[[nodiscard]] boost::json::object eval_summary(const std::vector<EvalResult>& results);

[[nodiscard]] std::string eval_summary_text(const boost::json::object& summary);

}  // namespace autogate::cli
