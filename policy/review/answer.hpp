#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <boost/json/value.hpp>

#include "policy/review/prompt.hpp"

namespace autogate::policy {

/// The model's verdict in one stage.
struct ModelAnswer {
  bool should_block = false;
  std::string reason;  ///< One short line, without tags or secrets. Empty in the first stage.
};

[[nodiscard]] const boost::json::value& answer_schema(ReviewStage stage);

/// Empty unless `text` is one object with just the stage's fields. It may stand in a code fence,
/// and after a `<think>` block.
[[nodiscard]] std::optional<ModelAnswer> read_answer(std::string_view text, ReviewStage stage);

/// Another party's text as a reason: no tags, no secrets, one line of at most 200 characters.
[[nodiscard]] std::string as_reason(std::string_view text);

}  // namespace autogate::policy
