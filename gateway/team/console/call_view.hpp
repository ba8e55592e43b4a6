#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "policy/diff.hpp"

// A call, laid out for the person who is to judge it. All text that comes out is printable.
namespace autogate::team {

/// One argument, or a pair of them that make an edit.
struct ArgumentView {
  std::string name;
  bool is_diff = false;
  /// Outside a diff all are `kept`, but for a `gap` in place of many blank lines.
  std::vector<policy::DiffLine> lines;
};

/// Every argument, in the order written. `arguments` is JSON.
[[nodiscard]] std::vector<ArgumentView> view_arguments(std::string_view arguments);

/// The same as a JSON array, for the page.
void append_argument_views(std::string& json, std::string_view arguments);

/// On one line, what a call is about: its command, path or URL, or else its arguments.
[[nodiscard]] std::string gist_of_arguments(std::string_view arguments);

/// The arguments in the audit log's projection of a call, as JSON.
[[nodiscard]] std::string arguments_in(std::string_view projection);

/// `SERVER/TOOL`, or the bare name of a client's own tool.
[[nodiscard]] std::string tool_label(std::string_view server, std::string_view tool);

}  // namespace autogate::team
