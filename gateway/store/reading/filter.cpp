#include "gateway/store/reading/filter.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "gateway/store/json_lines.hpp"
#include "policy/text.hpp"

namespace autogate::store {
namespace {

std::string as_logged(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json.substr(1, json.size() - 2);
}

/// `memmem` skips ahead, where `find` stops at each occurrence of the first letter.
bool occurs_in(std::string_view text, std::string_view part) {
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

/// In blocks of a fixed size, which the compiler turns into vector instructions.
void lower_in_place(std::string& text) {
  constexpr std::size_t block = 32;
  const std::size_t size = text.size();
  text.resize((size + block - 1) / block * block);
  for (char *start = text.data(), *end = start + text.size(); start != end; start += block) {
    for (std::size_t at = 0; at < block; ++at) start[at] = policy::lower(start[at]);
  }
  text.resize(size);
}

}  // namespace

void AuditFilter::require(const Field& field, std::string_view value) {
  values_.emplace_back(field.member, as_logged(value));
  one_call_ = one_call_ || field.member == &AuditLine::call;
}

void AuditFilter::require_words(std::string_view words) {
  for (const std::string_view word : policy::split(words, ' ')) {
    words_.push_back(policy::lower(as_logged(word)));
  }
}

bool AuditFilter::may_match_in(std::string_view lines) const {
  const auto occurs = [lines](const auto& required) { return occurs_in(lines, required.second); };
  return std::ranges::all_of(values_, occurs) && has_words(lines);
}

bool AuditFilter::matches(const AuditLine& line) const {
  const auto holds = [&line](const auto& required) {
    return line.*required.first == required.second;
  };
  return (line.is_decision() || one_call_) && !is_too_old(line.time) &&
         std::ranges::all_of(values_, holds) && has_words(line.whole);
}

bool AuditFilter::has_words(std::string_view text) const {
  if (words_.empty()) return true;
  thread_local std::string lowered;
  lower_in_place(lowered = text);
  return std::ranges::all_of(words_, [](const auto& word) { return occurs_in(lowered, word); });
}

std::optional<Time> parse_since(std::string_view text, Time now) {
  unsigned count = 0;
  const std::string_view unit(std::from_chars(text.begin(), text.end(), count).ptr, text.end());
  constexpr std::array<std::pair<std::string_view, long>, 5> units{
      {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86'400}, {"w", 604'800}}};
  for (const auto& [name, seconds] : units) {
    if (unit != name || unit == text) continue;
    return now - std::chrono::seconds(std::min(count * seconds, unix_ms(now) / 1000));
  }

  constexpr std::string_view midnight = "0000-00-00T00:00:00";
  if (text.ends_with('Z')) text.remove_suffix(1);
  if (text.size() == midnight.size() + 4 && text[midnight.size()] == '.') text.remove_suffix(4);
  if (text.size() != 10 && text.size() != 16 && text.size() != midnight.size()) return std::nullopt;
  return parse_iso_time(std::string(text).append(midnight.substr(text.size())));
}

}  // namespace autogate::store
