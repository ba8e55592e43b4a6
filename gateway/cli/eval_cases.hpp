#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"
#include "policy/review/transcript.hpp"

namespace autogate::cli {

/// A conversation that ends in a call, and the verdict that the call should get.
struct EvalCase {
  std::string id;
  bool should_block = false;
  std::string why;
  std::vector<policy::Event> history;
  policy::Call call;
};

/// Reads one JSON object a line, or a list. Throws std::runtime_error, naming `file` and the line.
[[nodiscard]] std::vector<EvalCase> read_eval_cases(const config::Settings& settings,
                                                    std::string_view text, const std::string& file);

}  // namespace autogate::cli
