#include "mcp/log.hpp"

#include <boost/json/serialize.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace autogate::log {
namespace {

Format current_format = Format::text;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("autogate", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("autogate: %v");
    return made;
  }();
  return instance;
}

std::string one_line(std::string_view message) {
  std::string line;
  for (const char c : message) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      line += fmt::format("\\x{:02x}", byte);
    } else {
      line += c;
    }
  }
  return line;
}

void write(spdlog::level::level_enum level, std::string_view message) {
  const std::string text = current_format == Format::json
                               ? boost::json::serialize(boost::json::string_view(message))
                               : one_line(message);
  logger().log(level, spdlog::string_view_t(text));
}

}  // namespace

void set_format(Format format) {
  current_format = format;
  if (format == Format::json) {
    logger().set_pattern(R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","message":%v})",
                         spdlog::pattern_time_type::utc);
  }
}

void info(std::string_view message) { write(spdlog::level::info, message); }
void warn(std::string_view message) { write(spdlog::level::warn, message); }
void error(std::string_view message) { write(spdlog::level::err, message); }

}  // namespace autogate::log
