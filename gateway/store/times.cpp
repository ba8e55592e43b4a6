#include "gateway/store/times.hpp"

#include <charconv>

namespace autogate::store {
namespace {

struct TimeField {
  std::size_t at;
  std::size_t digits;
};

constexpr std::string_view time_pattern = "0000-00-00T00:00:00.000Z";
constexpr TimeField year_field{0, 4}, month_field{5, 2}, day_field{8, 2}, hour_field{11, 2},
    minute_field{14, 2}, second_field{17, 2}, millisecond_field{20, 3};

}  // namespace

std::string iso_time(Time time) {
  std::string text;
  append_iso_time(text, time);
  return text;
}

// Twice on the path of every call, where strftime alone would cost as much as the rest of a line.
void append_iso_time(std::string& out, Time time) {
  const auto midnight = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(midnight);
  const std::chrono::hh_mm_ss clock(std::chrono::floor<std::chrono::milliseconds>(time - midnight));
  const std::size_t start = out.size();
  out += time_pattern;
  const auto fill = [&](TimeField field, long value) {
    for (std::size_t place = field.digits; place-- > 0; value /= 10) {
      out[start + field.at + place] = static_cast<char>('0' + value % 10);
    }
  };
  fill(year_field, static_cast<int>(date.year()));
  fill(month_field, static_cast<unsigned>(date.month()));
  fill(day_field, static_cast<unsigned>(date.day()));
  fill(hour_field, clock.hours().count());
  fill(minute_field, clock.minutes().count());
  fill(second_field, clock.seconds().count());
  fill(millisecond_field, clock.subseconds().count());
}

std::optional<Time> parse_iso_time(std::string_view text) {
  if (text.size() < second_field.at + second_field.digits) return std::nullopt;
  bool valid = true;
  const auto read = [&](TimeField field) {
    const char* end = text.data() + field.at + field.digits;
    unsigned value = 0;
    valid = valid && std::from_chars(text.data() + field.at, end, value).ptr == end;
    return static_cast<int>(value);
  };
  const int year = read(year_field);
  const auto date = std::chrono::year(year) / read(month_field) / read(day_field);
  const std::chrono::seconds clock(read(hour_field) * 3600 + read(minute_field) * 60 +
                                   read(second_field));
  if (!valid || !date.ok() || year < 1970 || year > 2200) return std::nullopt;
  return std::chrono::sys_days(date) + clock;
}

}  // namespace autogate::store
