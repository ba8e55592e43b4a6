#include "gateway/clients/edit/document.hpp"
#include "policy/diff.hpp"

namespace autogate::clients::edit {
namespace {

struct LineFate {
  std::string added_before;
  bool removed = false;
};

/// One for each line of `base`, and one for its end.
std::vector<LineFate> fates(const std::vector<std::string_view>& base, std::string_view changed) {
  using Type = policy::DiffLine::Type;
  const std::vector<std::string_view> lines = policy::split_lines(changed);
  std::vector<LineFate> all(base.size() + 1);
  auto fate = all.begin();
  auto line = lines.begin();
  for (const Type step : policy::diff_steps(base, lines)) {
    if (step == Type::added) fate->added_before += *line;
    if (step == Type::removed) fate->removed = true;
    if (step != Type::added) ++fate;
    if (step != Type::removed) ++line;
  }
  return all;
}

}  // namespace

std::optional<std::string> merge_lines(std::string_view base, std::string_view ours,
                                       std::string_view theirs) {
  const std::vector<std::string_view> lines = policy::split_lines(base);
  const std::vector<LineFate> our_fates = fates(lines, ours);
  const std::vector<LineFate> their_fates = fates(lines, theirs);
  std::string merged;
  for (std::size_t at = 0; at <= lines.size(); ++at) {
    if (our_fates[at].removed && their_fates[at].removed) return std::nullopt;
    merged += our_fates[at].added_before + their_fates[at].added_before;
    if (at < lines.size() && !our_fates[at].removed && !their_fates[at].removed)
      merged += lines[at];
  }
  return merged;
}

}  // namespace autogate::clients::edit
