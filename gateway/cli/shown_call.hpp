#pragma once

#include <string>
#include <string_view>

#include "gateway/store/approvals.hpp"

// A pending call, laid out for a terminal.
namespace autogate::cli {

struct ShownCall {
  std::string text;
  bool is_whole = true;
};

/// Each line of the agent's text stands behind a bar and is wrapped to `width`, so none can pass
/// for one of ours. Unless `whole`, long values are cut, though never a command or a statement.
[[nodiscard]] ShownCall show_call(const store::Approval& approval, std::size_t width, bool whole);

/// Our own sentences can quote the agent too, so their further rows are indented.
[[nodiscard]] std::string labelled(std::string_view label, std::string_view text,
                                   std::size_t width);

}  // namespace autogate::cli
