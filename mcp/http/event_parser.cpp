#include "mcp/http/event_parser.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

namespace autogate::mcp::http {
namespace {

void append_within_bound(std::string& field, std::string_view bytes) {
  constexpr std::size_t longest_field = 4096;
  field += bytes.substr(0, longest_field - field.size());
}

}  // namespace

std::vector<Event> EventParser::feed(std::string_view bytes) {
  std::vector<Event> events;
  // Each search resumes where it ended, so the time stays linear with either line ending.
  std::size_t line_feed = bytes.find('\n');
  std::size_t carriage_return = bytes.find('\r');
  for (std::size_t at = 0; at < bytes.size();) {
    if (std::exchange(after_carriage_return_, false) && bytes[at] == '\n') ++at;
    if (line_feed < at) line_feed = bytes.find('\n', at);
    if (carriage_return < at) carriage_return = bytes.find('\r', at);
    const std::size_t end = std::min(line_feed, carriage_return);
    continue_line(bytes.substr(at, end - at));
    if (end == std::string_view::npos) break;
    end_line(events);
    after_carriage_return_ = end == carriage_return;
    at = end + 1;
  }
  return events;
}

void EventParser::restart() {
  EventParser fresh(limit_);
  fresh.last_id_ = last_id_;
  fresh.retry_ = retry_;
  *this = std::move(fresh);
}

void EventParser::continue_line(std::string_view bytes) {
  if (position_ == Position::name) {
    const std::size_t colon = bytes.find(':');
    append_within_bound(name_, bytes.substr(0, colon));
    if (colon == std::string_view::npos) return;
    bytes.remove_prefix(colon + 1);
    begin_value();
  }
  if (bytes.empty()) return;
  if (std::exchange(position_, Position::value) == Position::value_start && bytes.front() == ' ') {
    bytes.remove_prefix(1);
  }
  if (name_ == "data") {
    add_data(bytes);
  } else {
    append_within_bound(value_, bytes);
  }
}

void EventParser::begin_value() {
  position_ = Position::value_start;
  if (name_.starts_with("\xEF\xBB\xBF")) name_.erase(0, 3);
  if (name_ == "data" && std::exchange(draft_.has_data, true)) add_data("\n");
}

void EventParser::add_data(std::string_view bytes) {
  if (!draft_.outline && draft_.data.size() + bytes.size() > limit_) {
    draft_.outline.emplace().feed(std::exchange(draft_.data, {}));
  }
  if (draft_.outline) {
    draft_.outline->feed(bytes);
  } else {
    draft_.data += bytes;
  }
}

void EventParser::end_line(std::vector<Event>& events) {
  if (position_ == Position::name) {
    if (name_.empty()) return end_event(events);
    begin_value();
  }
  if (name_ == "event") {
    draft_.type = value_;
  } else if (name_ == "id" && value_.find('\0') == std::string::npos) {
    draft_.id = value_;
  } else if (name_ == "retry") {
    std::uint32_t wait = 0;
    const char* const end = value_.data() + value_.size();
    const auto [stop, error] = std::from_chars(value_.data(), end, wait);
    if (error == std::errc() && stop == end) retry_ = std::chrono::milliseconds(wait);
  }
  position_ = Position::name;
  name_.clear();
  value_.clear();
}

void EventParser::end_event(std::vector<Event>& events) {
  Draft draft = std::exchange(draft_, {});
  if (draft.id) last_id_ = std::move(*draft.id);
  if (draft.type.empty()) draft.type = "message";
  if (draft.outline) {
    events.push_back({std::move(draft.type), draft.outline->text(), true});
  } else if (!draft.data.empty()) {
    events.push_back({std::move(draft.type), std::move(draft.data)});
  }
}

}  // namespace autogate::mcp::http
