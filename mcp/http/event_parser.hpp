#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcp/outline.hpp"

namespace autogate::mcp::http {

struct Event {
  std::string type;
  std::string data;  ///< If too long, only its Outline.
  bool too_long = false;

  bool operator==(const Event&) const = default;
};

/// Reads server-sent events, however the bytes are split, in bounded memory.
class EventParser {
 public:
  explicit EventParser(std::size_t limit) : limit_(limit) {}

  /// The events that `bytes` complete. Those without data are left out.
  [[nodiscard]] std::vector<Event> feed(std::string_view bytes);

  /// Forgets a half-read event, for reading the stream that resumes this one.
  void restart();

  /// Of the last complete event that had one.
  [[nodiscard]] const std::string& last_id() const { return last_id_; }
  [[nodiscard]] std::optional<std::chrono::milliseconds> retry() const { return retry_; }

 private:
  enum class Position { name, value_start, value };

  struct Draft {
    std::string type;
    std::string data;
    bool has_data = false;
    std::optional<Outline> outline;
    std::optional<std::string> id;
  };

  void continue_line(std::string_view bytes);
  void begin_value();
  void add_data(std::string_view bytes);
  void end_line(std::vector<Event>& events);
  void end_event(std::vector<Event>& events);

  std::size_t limit_;
  Position position_ = Position::name;
  std::string name_;
  std::string value_;  ///< Of any field but `data`.
  bool after_carriage_return_ = false;
  Draft draft_;
  std::string last_id_;
  std::optional<std::chrono::milliseconds> retry_;
};

}  // namespace autogate::mcp::http
