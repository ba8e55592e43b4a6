#include "gateway/cli/shown_call.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "gateway/cli/terminal.hpp"
#include "gateway/gate/wording.hpp"
#include "gateway/store/times.hpp"
#include "gateway/team/console/call_view.hpp"
#include "policy/text.hpp"

namespace autogate::cli {
namespace {

constexpr std::size_t usual_rows_of_argument = 60;

std::vector<std::string> rows_of(const team::ArgumentView& view, std::size_t width) {
  using Type = policy::DiffLine::Type;
  std::vector<std::string> rows;
  const std::string bar = styled(Style::dim, "  │ ");
  for (const policy::DiffLine& line : view.lines) {
    if (line.type == Type::gap) {
      rows.push_back(styled(Style::dim, view.is_diff ? "  ┆" : "  ┆ more blank lines"));
      continue;
    }
    const Style style = style_of(line.type);
    const std::string_view marker(view.is_diff ? policy::marker_of(line.type) : "");
    std::string start = bar;
    for (const std::string_view piece : wrapped(line.text, std::max<std::size_t>(width, 20) - 7)) {
      rows.push_back(start.append(styled(style, std::string(marker).append(piece))));
      start = styled(Style::dim, "  ↳ ");
    }
  }
  return rows;
}

}  // namespace

std::string labelled(std::string_view label, std::string_view text, std::size_t width) {
  const std::string line = policy::printable(text);
  std::string rows;
  std::string start = styled(Style::bold, label);
  for (const auto piece : wrapped(line, std::max<std::size_t>(width, 20) - label.size() - 1)) {
    rows.append(std::exchange(start, std::string(label.size(), ' '))).append(piece).append("\n");
  }
  return rows;
}

ShownCall show_call(const store::Approval& approval, std::size_t width, bool whole) {
  const bool may_cut = !whole && !gate::runs_text(approval);
  ShownCall shown;
  std::vector<std::pair<std::size_t, std::string>> blocks;
  for (const team::ArgumentView& view : team::view_arguments(approval.arguments)) {
    std::vector<std::string> rows = rows_of(view, width);
    if (may_cut && rows.size() > usual_rows_of_argument) {
      const std::string hidden = std::to_string(rows.size() - usual_rows_of_argument);
      rows.resize(usual_rows_of_argument);
      rows.push_back(styled(Style::yellow, "  ┆ " + hidden + " more lines NOT SHOWN"));
      shown.is_whole = false;
    }
    const std::string name = shortened(view.name, std::max<std::size_t>(width, 20) - 5);
    blocks.emplace_back(rows.size(), styled(Style::dim, "  ╭ ") + styled(Style::cyan, name) + "\n" +
                                         policy::join(rows, "\n") + "\n");
  }
  // A terminal shows the end, so long values go first, where they cannot hide the others.
  std::ranges::stable_partition(blocks, [](const auto& block) { return block.first > 15; });

  const auto age = store::time_now() - approval.created;
  shown.text = "\n" + styled(Style::yellow, "Approval " + approval.id) + ", asked " +
               rough_duration(age) + " ago\n";
  for (const auto& [rows, block] : blocks) shown.text += block;
  shown.text += labelled("Tool: ", team::tool_label(approval.server, approval.tool), width);
  if (approval.conversation.principal != gate::local_principal) {
    shown.text += labelled("From: ", approval.conversation.principal, width);
  }
  shown.text += labelled("Why:  ", approval.reason, width);
  return shown;
}

}  // namespace autogate::cli
